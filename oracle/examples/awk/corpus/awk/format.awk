BEGIN { printf "%5.2f %d %s\n", 3.14159, 42, substr("hello", 2, 3) }
