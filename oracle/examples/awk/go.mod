module example/awk

go 1.26.0

tool github.com/benhoyt/goawk

require github.com/benhoyt/goawk v1.31.0 // indirect
