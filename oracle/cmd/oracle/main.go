// Command oracle is the harness for ports that are plain programs.
package main

import "github.com/sworn/sworn/oracle"

func main() { oracle.Main(oracle.Config{}) }
