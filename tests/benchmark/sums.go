package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// sums are the SHA-256 of files, by their paths in a folder.
type sums map[string]string

// bookkeeping is what a program keeps in its copy for itself: aptriever's state, and wget's listings.
var bookkeeping = []string{".aptriever", "index.html"}

func sumsOf(dir string) (sums, error) {
	all := sums{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains(bookkeeping, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !slices.Contains(bookkeeping, entry.Name()) && !entry.IsDir():
			all[name], err = fileSum(filepath.Join(dir, name))
		}
		return err
	})
	return all, err
}

// verify checks that a folder has these files, byte for byte, and no others.
func (want sums) verify(dir string) error {
	got, err := sumsOf(dir)
	if err != nil {
		return err
	}
	for name, sum := range want {
		if got[name] != sum {
			return fmt.Errorf("%s is missing or has wrong bytes", name)
		}
	}
	return expect("files", len(got), len(want))
}

func expect(what string, got, want int) error {
	if got != want {
		return fmt.Errorf("%d %s in place of %d", got, what, want)
	}
	return nil
}

// sumsOf reads a folder that the trial has made.
func (s *study) sumsOf(dir string) sums {
	all, err := sumsOf(dir)
	s.check(err)
	return all
}
