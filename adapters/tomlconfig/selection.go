package tomlconfig

import (
	"maps"
	"slices"
	"strings"

	"aptriever/domain/replica"
)

// namesOf reads a list whose items may each hold several names, as a line of sources.list does.
func namesOf(parse func(v value, name string) (string, error)) func(value) ([]string, error) {
	return func(v value) (names []string, err error) {
		for _, item := range v.items() {
			s, err := text(item)
			if err != nil {
				return nil, err
			}
			if len(splitList(s)) == 0 { // as from an unset variable, which must not select everything
				return nil, item.errorf("has an empty name")
			}
			for _, name := range splitList(s) {
				if name, err = parse(item, name); err != nil {
					return nil, err
				}
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		return names, nil
	}
}

func verbatim(_ value, name string) (string, error) { return name, nil }

// suite keeps the slash that marks a flat repository.
func suite(v value, s string) (string, error) {
	if s == "/" || s == "." || s == "./" {
		return "./", nil
	}
	name, err := nameIn(v, s)
	if strings.HasSuffix(s, "/") {
		name += "/"
	}
	return string(name), err
}

func fileName(v value) (replica.Name, error) {
	s, err := text(v)
	if err != nil {
		return "", err
	}
	return nameIn(v, s)
}

func nameIn(v value, s string) (replica.Name, error) {
	if anyScheme.MatchString(s) {
		return "", v.errorf("%s must be a path under the replica's URL, not a URL itself", quote(s))
	}
	name, err := replica.ParseName(s)
	if err != nil {
		return "", v.errorf("%s: %v", quote(s), err)
	}
	return name, nil
}

func patterns(v value) (replica.Patterns, error) { return listOf(pattern)(v) }

func pattern(v value) (string, error) {
	s, err := text(v)
	if err == nil && !replica.ValidPattern(s) {
		return "", v.errorf(`%q is not a pattern like "*.iso"; close every [ and {, or put a \ before it`, s)
	}
	return s, err
}

// fieldNames gives the default names of a manifest's fields, with the operator's in their place.
func fieldNames(v value) (replica.Fields, error) {
	f := replica.DefaultFields()
	slots := map[string]*string{
		"snapshots": &f.Snapshots, "deltas": &f.Deltas, "path": &f.Path, "size": &f.Size, "sha256": &f.SHA256, "time": &f.Time,
	}
	entries, err := assignments(v)
	if err != nil {
		return f, err
	}
	for _, entry := range entries {
		slot, known := slots[entry.key]
		if !known {
			return f, entry.unknown(slices.Sorted(maps.Keys(slots)))
		}
		if *slot, _ = text(entry); *slot == "" {
			return f, entry.wrongType("the name of a field in the manifest")
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values([]string{f.Path, f.Size, f.SHA256, f.Time})))) < 4 || f.Snapshots == f.Deltas {
		return f, v.errorf("gives two fields the same name")
	}
	return f, nil
}

// assignments gives a table's entries, or those that a flag spells as KEY=VALUE.
func assignments(v value) (entries []value, err error) {
	if v.inFile() {
		return v.entries()
	}
	for _, item := range v.items() {
		key, text, found := strings.Cut(spelling(item), "=")
		if !found {
			return nil, item.wrongType(`like "path=file"`)
		}
		entries = append(entries, textValue(v.source, key, text))
	}
	return entries, nil
}
