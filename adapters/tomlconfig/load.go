// Package tomlconfig reads the configuration from flags, the environment and a TOML file, in that order of precedence.
package tomlconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"aptriever/domain/config"
)

// An Error is a mistake in the configuration. It never holds a password.
type Error struct {
	Source string // a file, a flag or an environment variable
	Line   int    // 0: none
	Reason string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Source + ": " + e.Reason
	}
	return fmt.Sprintf("%s:%d: %s", e.Source, e.Line, e.Reason)
}

// Load gives the complete configuration, or an *Error. An empty path means no file.
// overrides holds the flags by key name, and checkKeyring says what is wrong with a keyring file.
func Load(
	path string, overrides map[string]string, getenv func(string) string, checkKeyring func(path string) error,
) (config.Config, error) {
	l := &loader{getenv: getenv, checkKeyring: checkKeyring, given: map[string]value{}}
	if err := l.gather(path, overrides); err != nil {
		return config.Config{}, err
	}
	for _, step := range []func() error{
		l.readSettings, l.fillFolders, l.fillMode, l.fillProxy, l.checkTLS, l.readTables, l.readReplicas,
	} {
		if err := step(); err != nil {
			return config.Config{}, err
		}
	}
	return l.config, nil
}

type loader struct {
	getenv       func(string) string
	checkKeyring func(path string) error
	given        map[string]value // for each key that the operator set, the value that takes precedence
	config       config.Config
}

func (l *loader) gather(path string, overrides map[string]string) error {
	if path != "" {
		if err := l.gatherFile(path); err != nil {
			return err
		}
	}
	for _, name := range keyNames() {
		variable := variableFor(name)
		if text := l.getenv(variable); text != "" {
			l.given[name] = textValue(variable, name, text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		l.given[name] = textValue("--"+strings.ReplaceAll(name, "_", "-"), name, overrides[name])
		if !slices.Contains(keyNames(), name) {
			return l.given[name].unknown(keyNames())
		}
	}
	return nil
}

func (l *loader) gatherFile(path string) error {
	root, err := readFile(path)
	if err != nil {
		return err
	}
	l.given, err = root.fields(append(keyNames(), archivesTable, additionsTable, replicasTable))
	return err
}

func (l *loader) readSettings() error {
	for _, s := range l.settings() {
		v, ok := l.given[s.name]
		if !ok && s.fallback == "" {
			continue
		}
		if !ok {
			v = textValue("the default", s.name, s.fallback)
		}
		if err := s.read(v); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) checkTLS() error {
	switch {
	case l.config.TLSCert != "" && l.config.TLSKey == "":
		return l.given["tls_cert"].errorf("needs tls_key as well")
	case l.config.TLSKey != "" && l.config.TLSCert == "":
		return l.given["tls_key"].errorf("needs tls_cert as well")
	}
	return nil
}
