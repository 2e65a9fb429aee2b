package world

import (
	"fmt"

	"aptriever/tests/rig"
)

// fillerLines makes a release of about 55 kB, like that of bookworm-updates.
const fillerLines = 500

// The hashes, which do not compress, are most of a real index's size. As in Debian, a path has
// about 64 bytes, and a folder two packages.
const fillerRecord = `Package: %[1]s-%[2]d
Version: 1.0-%[2]d
Architecture: amd64
Depends: %[1]s-%[3]d (>= 1.0), %[1]s-%[4]d
Filename: pool/main/%.1[1]s/%[1]s-source-%[3]d/%[1]s-%[2]d_1.0-1_amd64.deb
Size: %[8]d
MD5sum: %[5]s
SHA256: %[6]s
Description: filler
Description-md5: %[7]s

`

// fillerIndex differs from one release to the next.
func (s Suite) fillerIndex() (index []byte) {
	for i := range s.Filler {
		first := rig.SHA256.Of(fmt.Append(nil, s.Name, s.Date.Unix(), i))
		index = fmt.Appendf(index, fillerRecord, s.Name, i, i/2, i/7, first[:32], rig.SHA256.Of([]byte(first)), first[32:], 1000+i%9000)
	}
	return index
}

// fillerRelease lists indexes that no client asks for.
func (s Suite) fillerRelease() (lines []byte) {
	for i := range min(s.Filler, fillerLines) {
		name := fmt.Sprintf("main/binary-other%d/Packages.gz", i)
		lines = append(lines, releaseLine(name, []byte(name))...)
	}
	return lines
}
