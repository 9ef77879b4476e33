// Package port holds the replay of every frozen suite. The port itself is in the folders below.
package port

import (
	"testing"

	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/suite"
)

func TestGolden(t *testing.T) { oracle.Golden(t, suite.Config()) }
