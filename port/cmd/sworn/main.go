// Command sworn is the harness with this port's tools, renderers and generators built in.
package main

import (
	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/suite"
)

func main() { oracle.Main(suite.Config()) }
