package virtual

// maxLoopDepth bounds the cost of ordering. Loops nested deeper still run
// correctly, but their lanes may reconverge late.
const maxLoopDepth = 32

// An orderer finds a weak topological order (Bourdoncle, 1993): each loop is
// contiguous, and every edge but those to a loop's head leads forward.
type orderer struct {
	nodes map[*block]*node
	stack []*node
	clock int
	rank  int
}

type node struct {
	edges       []*edge
	number, low int // as in Tarjan's algorithm; 0 until visited
	onStack     bool
	rank        int
	loopEnd     int // the rank that follows the loop whose head this is
}

// rankEdges ranks an edge by its target. The way back to a loop's head ranks
// after the loop's body, so that lanes start each round together.
func rankEdges(blocks []*block) {
	o := orderer{nodes: make(map[*block]*node, len(blocks))}
	for _, b := range blocks {
		n := &node{edges: b.jumps}
		if b.next.to != nil {
			n.edges = append(n.edges, &b.next)
		}
		o.nodes[b] = n
	}
	o.order([]*node{o.nodes[blocks[0]]}, 0)
	for _, from := range o.nodes {
		for _, e := range from.edges {
			to := o.nodes[e.to]
			if e.rank = to.rank; to.rank <= from.rank {
				e.rank = max(to.rank, to.loopEnd)
			}
		}
	}
}

// order ranks the unvisited nodes that the roots reach.
func (o *orderer) order(roots []*node, depth int) {
	var components [][]*node // last first
	for _, root := range roots {
		if root.number == 0 {
			o.visit(root, &components)
		}
	}
	for i := len(components) - 1; i >= 0; i-- {
		head, body := components[i][0], components[i][1:]
		head.rank = o.nextRank()
		for _, n := range body {
			if depth < maxLoopDepth {
				n.number = 0
			} else {
				n.rank = o.nextRank()
			}
		}
		o.order(body, depth+1)
		head.loopEnd = o.nextRank()
	}
}

func (o *orderer) nextRank() int {
	o.rank++
	return o.rank
}

func (o *orderer) visit(n *node, components *[][]*node) {
	o.clock++
	n.number, n.low, n.onStack = o.clock, o.clock, true
	bottom := len(o.stack)
	o.stack = append(o.stack, n)
	for _, e := range n.edges {
		to := o.nodes[e.to]
		if to.number == 0 {
			o.visit(to, components)
		}
		if to.onStack {
			n.low = min(n.low, to.low)
		}
	}
	if n.low == n.number {
		component := append([]*node(nil), o.stack[bottom:]...)
		for _, member := range component {
			member.onStack = false
		}
		o.stack, *components = o.stack[:bottom], append(*components, component)
	}
}
