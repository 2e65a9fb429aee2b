//go:build !linux

package owner

import "io/fs"

// AsCaller gives the tree as it is: only on Linux can one thread have other rights than the rest.
func AsCaller(tree fs.FS) fs.FS { return tree }
