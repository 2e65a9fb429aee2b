package tomlconfig

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"aptriever/domain/config"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
)

const (
	replicasTable = "replicas"
	aptGrace      = 2 * day // clients that update daily hold no older lists
)

// Replica gives the replica of a command line, or an *Error. flags holds all that was given for each of ReplicaFlags.
func Replica(
	urls []string, dir string, flags map[string][]string, getenv func(string) string, checkKeyring func(path string) error,
) (config.Replica, error) {
	l := &loader{getenv: getenv, checkKeyring: checkKeyring}
	given := map[string]value{"mirrors": repeatedValue("URL", urls), "path": textValue("DIR", "path", dir)}
	if len(urls) == 0 {
		return config.Replica{}, given["mirrors"].errorf("is missing; name at least one before the folder")
	}
	for _, s := range l.replicaSettings(new(config.Replica)) {
		if texts := flags[s.flag]; len(texts) > 0 && strings.HasSuffix(s.argument, many) {
			given[s.key] = repeatedValue("--"+s.flag, texts)
		} else if len(texts) > 0 {
			given[s.key] = textValue("--"+s.flag, s.key, texts[len(texts)-1])
		}
	}
	return l.replica("replica", given)
}

func repeatedValue(source string, texts []string) value {
	return value{data: repeated(texts), source: source, place: &place{}}
}

func (l *loader) readReplicas() error {
	v, ok := l.given[replicasTable]
	if !ok {
		return nil
	}
	tables, err := v.entries()
	for _, table := range tables {
		if err := l.addReplica(table); err != nil {
			return err
		}
	}
	slices.SortFunc(l.config.Replicas, func(a, b config.Replica) int { return strings.Compare(a.Name, b.Name) })
	return err
}

func (l *loader) addReplica(table value) error {
	given, err := l.replicaFields(table)
	if err != nil {
		return err
	}
	r, err := l.replica(table.key, given)
	if err != nil {
		return err
	}
	blamed, named := given["path"]
	if !named {
		blamed, r.Dir = table, filepath.Join(l.config.StateDir, replicasTable, r.Name)
	}
	if err := cmp.Or(l.checkReplicaName(table), l.checkReplicaFolder(blamed, r.Dir)); err != nil {
		return err
	}
	l.config.Replicas = append(l.config.Replicas, r)
	return nil
}

// replicaFields gives a table's values by the keys of replicaSettings.
func (l *loader) replicaFields(table value) (map[string]value, error) {
	keysIn := map[string][]string{"": slices.Clone(expiryTables)}
	for _, s := range l.replicaSettings(new(config.Replica)) {
		sub, key, dotted := strings.Cut(s.key, ".")
		if !dotted {
			sub, key = "", s.key
		}
		keysIn[sub] = append(keysIn[sub], key)
	}
	given, err := namedTable(table, "replica", keysIn[""])
	for _, sub := range expiryTables {
		if v, ok := given[sub]; ok && err == nil {
			var rules map[string]value
			rules, err = v.fields(keysIn[sub])
			for key, rule := range rules {
				given[sub+"."+key] = rule
			}
		}
	}
	return given, err
}

func (l *loader) replica(name string, given map[string]value) (config.Replica, error) {
	kind, err := kindOf(given)
	if err != nil {
		return config.Replica{}, err
	}
	r := config.Replica{Name: name, Terms: defaultTerms(kind)}
	for _, s := range l.replicaSettings(&r) {
		v, ok := given[s.key]
		if !ok {
			continue
		}
		if s.kind != "" && s.kind != kind {
			return config.Replica{}, v.errorf("is for the kind %q, but this replica's is %q%s", s.kind, kind, whyKind(given))
		}
		if err := s.read(v); err != nil {
			return config.Replica{}, err
		}
	}
	return r, checkTerms(&r.Terms, given)
}

func kindOf(given map[string]value) (replica.Kind, error) {
	if v, ok := given["kind"]; ok {
		return replicaKind(v)
	}
	if _, ok := given["suites"]; ok {
		return replica.Apt, nil
	}
	if manifestURL.MatchString(spelling(given["mirrors"].items()[0])) {
		return replica.Feed, nil
	}
	return replica.Tree, nil
}

func whyKind(given map[string]value) string {
	if _, ok := given["kind"]; ok {
		return ""
	}
	return " (a suite makes it apt, a URL that ends in .json a feed, and anything else a tree)"
}

func defaultTerms(kind replica.Kind) replica.Terms {
	terms := replica.Terms{Kind: kind, Obsolete: replica.Delete, Feed: replica.FeedTerms{Fields: replica.DefaultFields()}}
	if kind == replica.Apt {
		terms.Grace = aptGrace
	}
	if kind == replica.Tree {
		terms.Obsolete = replica.Keep
	}
	return terms
}

func checkTerms(t *replica.Terms, given map[string]value) error {
	if t.Kind == replica.Apt && len(t.Apt.Suites) == 0 {
		blamed, ok := given["suites"]
		if !ok {
			blamed = given["kind"]
		}
		return blamed.errorf(`an apt replica needs a suite, like "bookworm", or "./" for a flat repository`)
	}
	if slices.Contains(t.Feed.SideFiles, t.Feed.Manifest) {
		return given["side_files"].errorf("%s is the manifest itself", quote(string(t.Feed.Manifest)))
	}
	return nil
}

func (l *loader) checkReplicaName(table value) error {
	archives := l.config.Archives
	switch {
	case slices.ContainsFunc(archives, func(a config.Archive) bool { return a.Name == table.key }):
		return table.errorf("/%s is an archive already; give the replica another name", table.key)
	case len(archives) == 0 && namesPool(table.key):
		return table.errorf("/%s is a built-in pool; give the replica another name, like %q", table.key, table.key+"-replica")
	}
	return nil
}

func namesPool(name string) bool {
	return slices.ContainsFunc(pool.Plans(), func(plan pool.Plan) bool {
		return slices.ContainsFunc(plan.Seeds, func(seed pool.NamedSeed) bool { return seed.Name == name })
	})
}

// checkReplicaFolder keeps a replica from what cleans up after others, and from serving what is private.
func (l *loader) checkReplicaFolder(v value, dir string) error {
	c := &l.config
	for _, other := range c.Replicas {
		if within(dir, other.Dir) || within(other.Dir, dir) {
			return v.errorf("%q overlaps %q, the folder of the replica %s; give each a path of its own", dir, other.Dir, other.Name)
		}
	}
	switch {
	case within(dir, c.CacheDir):
		return v.errorf("%q is within cache_dir; give the replica a path outside it", dir)
	case within(c.CacheDir, dir), within(c.StateDir, dir):
		return v.errorf("%q holds cache_dir or state_dir, which would be served with it; give the replica a path of its own", dir)
	}
	return nil
}

func within(path, folder string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}
