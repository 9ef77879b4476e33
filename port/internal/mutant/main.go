// Command mutant plants faults in the translator and the assembler, one at a
// time, and counts how many the replay catches.
//
// Go's mutation testers compile and link once per fault and cannot draw a
// sample, which would take hours here. This one compiles all the drawn faults
// into one test binary, each behind a switch, and never edits the checkout.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
)

type options struct {
	count, jobs int
	seed        uint64
	only        *regexp.Regexp
	need        float64
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.IntVar(&o.count, "count", 400, "how many faults to draw")
	flag.Uint64Var(&o.seed, "seed", 1, "decides the draw")
	flag.IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "replays at a time")
	flag.TextVar(o.only, "only", o.only, "draw only where FILE:LINE matches this `regexp`")
	flag.Float64Var(&o.need, "need", 95, "fail below this `percentage`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutant:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	all, err := findFaults(ctx, ".", areas)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(f *fault) bool { return !o.only.MatchString(f.place) })
	if len(all) == 0 || o.count < 1 || o.jobs < 1 {
		return errors.New("nothing to plant; run in the module's root, with a count above zero")
	}
	faults := draw(all, o.count, o.seed)
	fmt.Printf("planting %d of %d possible faults, seed %d\n", len(faults), len(all), o.seed)
	if err := replayAll(ctx, ".", "./port", faults, o.jobs); err != nil {
		return err
	}
	if caught := summarize(os.Stdout, faults); caught < o.need {
		return fmt.Errorf("the replay must catch %g%%", o.need)
	}
	return nil
}

// draw gives every possible fault the same chance, and numbers the drawn ones from 1.
func draw(all []*fault, count int, seed uint64) []*fault {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(all))[:min(count, len(all))]
	slices.Sort(order)
	faults := make([]*fault, len(order))
	for i, n := range order {
		faults[i] = all[n]
		faults[i].id = i + 1
	}
	return faults
}
