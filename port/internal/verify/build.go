package verify

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sworn/sworn/port/internal/sass/asm"
	"github.com/sworn/sworn/port/internal/sim/job"
	"github.com/sworn/sworn/port/internal/translate"
	"github.com/sworn/sworn/port/internal/translate/abort"
)

// build runs ptx2sass and sass2cubin. It also returns the PTX line of each of a kernel's instructions.
func build(source job.Image, kernel string) (*job.Image, []int, error) {
	// The 2011 parser knows neither a byte order mark nor CRLF, and they mean nothing.
	text := bytes.ReplaceAll(bytes.TrimPrefix(source.Data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	output, err := translate.Translate(source.Name, text)
	if stop, ok := errors.AsType[*abort.Error](err); ok && stop.Line > 0 {
		return nil, nil, fmt.Errorf("%s:%d: %w: ptx2sass: %s", source.Name, stop.Line, ErrNotTranslated, stop.Reason)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s: %w: ptx2sass: %w", source.Name, ErrNotTranslated, err)
	}
	stem := strings.TrimSuffix(filepath.Base(source.Name), ".ptx")
	program, err := asm.Assemble(output.SASS, asm.Options{Name: stem + ".sass"})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w: sass2cubin: %w", source.Name, ErrNotTranslated, err)
	}
	return &job.Image{Name: stem + ".cubin", Data: program.Bytes()}, output.Lines[kernel], nil
}
