BEGIN { print "0x1A" + 0 }
