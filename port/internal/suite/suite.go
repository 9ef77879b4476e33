// Package suite is the harness's config for this port. Each subpackage brings
// the tools, state dumps, renderers and generators of one part of the chain.
package suite

import (
	"github.com/sworn/sworn/oracle"
	"github.com/sworn/sworn/port/internal/suite/assembler"
	"github.com/sworn/sworn/port/internal/suite/compiler"
	"github.com/sworn/sworn/port/internal/suite/driver"
	"github.com/sworn/sworn/port/internal/suite/translator"
)

// Config returns the config that the sworn command and the Golden test share.
func Config() oracle.Config {
	config := oracle.Config{
		Tools:      map[string]oracle.Tool{},
		Renderers:  map[string]oracle.Renderer{},
		Views:      map[string]oracle.View{},
		Conditions: map[string]oracle.Condition{},
		Generators: map[string]oracle.Generator{},
	}
	assembler.Register(&config)
	compiler.Register(&config)
	driver.Register(&config)
	translator.Register(&config)
	return config
}
