package ptxgen

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

var token = regexp.MustCompile(`[.%@]?[\w$]+|\s+|.`)

// NearMisses makes an input of another kind and damages a few of its tokens.
func NearMisses(rng *rand.Rand) []byte {
	source := pick(rng, []func(*rand.Rand) []byte{Forms, Forms, Declarations, Declarations, Kernels})
	tokens := token.FindAllString(string(source(rng)), -1)
	g := newGenerator(rng, 0.1)
	for range pick(rng, []int{1, 1, 1, 2, 4}) {
		// The larger of two places, since the start of most inputs is the same.
		at := max(g.IntN(len(tokens)), g.IntN(len(tokens)))
		switch g.IntN(8) {
		case 0:
			tokens[at] = ""
		case 1:
			other := min(at+1+g.IntN(3), len(tokens)-1)
			tokens[at], tokens[other] = tokens[other], tokens[at]
		case 2:
			tokens[at] = pick(rng, tokens)
		case 3:
			tokens[at] += pick(rng, tokens)
		case 4:
			tokens[at] = g.rule("token")
		case 5:
			tokens = slices.Insert(tokens, at, g.rule("token"))
		case 6:
			tokens[at] += pick(rng, []string{"\t", "\r\n", "\r", "\n\n", "\x00", "\xff", "\f", "\t:", strings.Repeat("n", 1020+g.IntN(6))})
		default:
			tokens = slices.Insert(tokens, at, g.lines("scrap", 1))
		}
	}
	text := strings.Join(tokens, "")
	if g.chance(0.03) {
		text = text[:g.IntN(len(text)+1)]
	}
	return []byte(text)
}
