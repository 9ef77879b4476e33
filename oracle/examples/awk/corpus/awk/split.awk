BEGIN {
  n = split("a:b:c", part, ":")
  for (i = 1; i <= n; i++)
    print i, toupper(part[i]), i ^ 2 / 3
}
