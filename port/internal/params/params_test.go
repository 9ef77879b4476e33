package params

import (
	"errors"
	"fmt"
	"testing"

	"github.com/sworn/sworn/port/driver"
)

func TestPack(t *testing.T) {
	slots := []Slot{{0, 1}, {4, 4}, {8, 8}}
	block := make([]byte, 16)
	err := Pack(block, slots, []driver.Arg{driver.Bytes{0xaa}, driver.Ptr(0x1122), driver.Ptr(1 << 40)})
	if got := fmt.Sprintf("%x", block); err != nil || got != "aa000000"+"22110000"+"0000000000010000" {
		t.Errorf("got %s, %v", got, err)
	}
	for what, args := range map[string][]driver.Arg{
		"too few":                 {driver.Bytes{1}},
		"wrong size":              {driver.Bytes{1, 2}, driver.Ptr(1), driver.Ptr(1)},
		"wide address in 32 bits": {driver.Bytes{1}, driver.Ptr(1 << 32), driver.Ptr(1)},
	} {
		if err := Pack(block, slots, args); !errors.Is(err, driver.ErrInvalidValue) {
			t.Errorf("%s: got %v", what, err)
		}
	}
}
