package scenario

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed *.json
var builtIn embed.FS

const (
	extension       = ".json"
	defaultLimitSec = 180
	maxMirrors      = 700 // with the services, they fill the three ranges set aside for documentation
)

// Names lists the built-in scenarios in alphabetical order.
func Names() []string {
	entries, _ := builtIn.ReadDir(".") // an embedded root is always readable
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), extension)
	}
	return names
}

// Load gives the built-in scenario of that name, or reads a file if the name ends in ".json".
func Load(name string) (*Scenario, error) {
	data, err := read(name)
	if err != nil {
		return nil, err
	}
	s := &Scenario{Name: strings.TrimSuffix(filepath.Base(name), extension), LimitSec: defaultLimitSec}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(s); err == nil {
		err = s.complete()
	}
	if err != nil {
		return nil, fmt.Errorf("scenario %s: %w", name, err)
	}
	return s, nil
}

func read(name string) ([]byte, error) {
	if strings.HasSuffix(name, extension) {
		return os.ReadFile(name)
	}
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("no scenario %q: give a JSON file or one of %s", name, strings.Join(Names(), ", "))
	}
	return builtIn.ReadFile(name + extension)
}

// complete checks a scenario as read, and draws the mirrors of its world.
func (s *Scenario) complete() error {
	if s.World == nil {
		return s.validate()
	}
	if len(s.Mirrors) > 0 {
		return errors.New("world and mirrors exclude each other")
	}
	if err := s.World.validate(); err != nil {
		return fmt.Errorf("world: %w", err)
	}
	*s = *s.In(*s.World)
	return s.validate()
}

func (s *Scenario) validate() error {
	switch {
	case len(s.Mirrors) == 0 || len(s.Mirrors) > maxMirrors:
		return fmt.Errorf("there must be 1 to %d mirrors", maxMirrors)
	case s.Best < 0 || s.Best >= len(s.Mirrors):
		return fmt.Errorf("best is %d, which is no mirror's index", s.Best)
	case s.LimitSec <= 0:
		return errors.New("limit_sec must be positive")
	case s.Work.Generated != Generated{} && (min(s.Work.Generated.Packages, s.Work.Generated.KB) < 1 || !s.Work.Lean):
		return errors.New("generated work needs packages, kb and lean")
	}
	for i, m := range s.Mirrors {
		if err := m.validate(); err != nil {
			return fmt.Errorf("mirrors[%d]: %w", i, err)
		}
	}
	return s.Link.validate()
}

func (m Mirror) validate() error {
	switch {
	case m.Mbit <= 0:
		return errors.New("mbit must be positive")
	case min(m.RTT, m.Think, m.AfterMB) < 0:
		return errors.New("rtt, think and after_mb must not be negative")
	case m.AfterMB > 0 && m.ThenMbit <= 0:
		return errors.New("after_mb needs a positive then_mbit")
	case m.Host == "" && !slices.Contains(faults, m.Fault):
		return fmt.Errorf("no fault %q", m.Fault)
	}
	return nil
}
