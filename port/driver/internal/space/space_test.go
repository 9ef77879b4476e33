package space

import "testing"

func TestAddressesStayApartAfterWrapping(t *testing.T) {
	var s Space[string]
	first := s.Add("first", 8)
	s.last = first - 2<<offsetBits // the next two numbers are 0 and first's
	second := s.Add("second", 8)
	if name, offset, err := s.Find(first+5, 3); name != "first" || offset != 5 || err != nil || second <= first {
		t.Errorf("found %q at %d, %v; addresses %#x and %#x", name, offset, err, first, second)
	}
	if _, _, err := s.Find(first+6, 3); err == nil {
		t.Error("found bytes past the end")
	}
}
