// Package driver is the port's side of the driver suite. Its probe makes the
// calls that docker/gdev/driver-probe makes, through package driver and onto a card
// that prints the same record.
package driver

import "github.com/sworn/sworn/oracle"

// Register adds the probe and a generator of its inputs.
func Register(c *oracle.Config) {
	c.Tools["driver-probe"] = probeMain
	c.Generators["driver-calls"] = generate
}
