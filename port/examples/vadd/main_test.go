package main

// The committed bundle runs with no compiler at hand, on the best device.
func Example() {
	main()
	// Output: 2,4,6,8
}
