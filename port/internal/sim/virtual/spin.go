package virtual

const (
	// maxPolls is how often lanes may read the same value from the same address before others get a turn.
	maxPolls = 32
	// maxReads is how many volatile or atomic reads of any kind may starve other lanes, where the ISA promises them progress.
	maxReads = 256
	// firstFairTarget is the architecture that schedules each thread on its own.
	firstFairTarget = 70
)

// A spinWatch finds the lanes of a warp that wait for others through memory.
type spinWatch struct {
	polls   int // reads that found nothing new
	reads   int
	idle    uint32 // lanes that have not run during those reads
	yielded uint32 // lanes that spin, and let the others go first
}

// yield ends the warp's turn, and holds the lanes back until no others can run.
func (x *executor) yield(mask uint32) {
	x.polls, x.Fuel = 0, 0
	x.yielded |= mask
}

func lowerSleep(in *instruction) {
	in.expect(1)
	in.read(&in.Operands[0], in.typ("u32 "))
	in.emit((*executor).yield)
}

// poll notes a read that may be part of a spin. The first lane of last remembers that instruction's previous one.
func (x *executor) poll(last *lanes, seen uint64, mask uint32) {
	if last[0] == seen {
		x.polls++
	}
	last[0] = seen
	if x.polls == maxPolls {
		x.yield(mask)
	}
	if x.reads++; x.reads == maxReads {
		if x.idle&x.Live&^x.Waiting != 0 && x.program.source.Target >= firstFairTarget {
			x.yield(mask)
		}
		x.reads, x.idle, x.Fuel = 0, x.Live&^mask, 0
	}
}
