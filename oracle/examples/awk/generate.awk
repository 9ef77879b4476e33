# Prints a random awk program. Usage: awk -v seed=N -f generate.awk
function pick(choices,    each, n) {
	n = split(choices, each, " ")
	return each[1 + int(rand() * n)]
}

function value(depth) {
	if (depth == 0 || rand() < 0.3)
		return pick("0 1 2 7 -3 0.1 2.5 1e6 1e18 \"\" \"abc\" \"12x\" \"0x1A\" x y")
	if (rand() < 0.5)
		return "(" value(depth - 1) " " pick("+ - * < == && ||") " " value(depth - 1) ")"
	if (rand() < 0.5)
		return pick("int length toupper") "(" value(depth - 1) ")"
	return pick("substr index") "(" value(depth - 1) ", " value(depth - 1) ")"
}

BEGIN {
	srand(seed)
	print "BEGIN {"
	for (line = 0; line < 8; line++) {
		if (rand() < 0.4)
			print "  " pick("x y") " = " value(3)
		else
			print "  printf \"" pick("%s %d %5.2f %e") "\\n\", " value(3)
	}
	print "}"
}
