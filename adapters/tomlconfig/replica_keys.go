package tomlconfig

import (
	"slices"
	"strings"

	"aptriever/domain/config"
	"aptriever/domain/replica"
)

// A ReplicaFlag stands for a key of [replicas.NAME] on the command line.
type ReplicaFlag struct {
	Name        string
	Placeholder string // "": it is a switch
	Help        string
	Kind        replica.Kind // "": for all
}

// ReplicaFlags gives the flags in the order of the manual.
func ReplicaFlags() (flags []ReplicaFlag) {
	for _, s := range new(loader).replicaSettings(new(config.Replica)) {
		if s.flag != "" {
			placeholder := strings.TrimSuffix(s.argument, many)
			flags = append(flags, ReplicaFlag{Name: s.flag, Placeholder: placeholder, Help: s.help, Kind: s.kind})
		}
	}
	return flags
}

// many ends the argument of a flag whose texts add up to a list.
const many = "..."

type replicaSetting struct {
	kind     replica.Kind // "": for all
	key      string       // dotted, if it is in a sub-table
	flag     string       // "": none
	argument string
	read     func(value) error
	help     string
}

var replicaKind = oneOf(replica.Apt, replica.Feed, replica.Tree)

// replicaSettings is the one place that knows a replica's keys. They are read in this order.
func (l *loader) replicaSettings(r *config.Replica) []replicaSetting {
	return slices.Concat(l.commonSettings(r), l.aptSettings(r), feedSettings(&r.Feed), treeSettings(&r.Terms))
}

func (l *loader) commonSettings(r *config.Replica) []replicaSetting {
	disposal := oneOf(replica.Keep, replica.Preview, replica.Move, replica.Delete)
	return []replicaSetting{
		{"", "kind", "kind", "KIND", into(&r.Kind, replicaKind),
			"apt, feed or tree (default: apt with a suite, feed if the URL ends in .json, else tree)"},
		{key: "mirrors", read: func(v value) error { return readUpstream(r, v) }},
		{key: "path", read: into(&r.Dir, l.folder)},
		{key: "poll_interval", read: into(&r.PollInterval, pollInterval)},
		{"", "include", "include", "PATTERN...", into(&r.Include, patterns),
			"Take only files that match, like '*.iso' or 'images/**/amd64'; may be repeated"},
		{"", "exclude", "exclude", "PATTERN...", into(&r.Exclude, patterns),
			"Leave out files and folders that match; may be repeated"},
		{"", "verify_content", "verify-content", "", into(&r.VerifyContent, boolean),
			"Hash the files that are there already, and fetch again what is wrong"},
		{"", "obsolete", "obsolete", "HOW", into(&r.Obsolete, disposal),
			"What becomes of files that upstream dropped: keep, preview, move or delete (default: keep for a tree, else delete)"},
		{"", "grace", "grace", "TIME", into(&r.Grace, duration),
			"How long obsolete files stay, like 12h or 7d (default: 2d for apt, else 0)"},
		{"", "allow_shrink", "allow-shrink", "", into(&r.AllowShrink, boolean),
			"Go on even if most of the replica would be removed"},
		{"", "overwrite", "overwrite", "", into(&r.Overwrite, boolean),
			"Take over files that aptriever did not write: they are replaced, and removed once obsolete"},
		{"", "auth_file", "auth-file", "FILE", func(v value) error { return l.addLogins(&r.Archive, v) },
			"Passwords for upstream, in the format of apt's auth.conf"},
		{"", "max_rate", "max-rate", "RATE", into(&r.MaxRate, rate),
			"Cap on downloads: bytes a second, or like 10MB or 100Mbit"},
		{"", "max_requests", "max-requests", "N", into(&r.MaxRequests, perSecond),
			"Cap on requests a second"},
	}
}

func (l *loader) aptSettings(r *config.Replica) []replicaSetting {
	return []replicaSetting{
		{replica.Apt, "suites", "suite", "NAMES...", into(&r.Apt.Suites, namesOf(suite)),
			"Suites, like bookworm,bookworm-updates; one that ends in a slash, like ./, is a flat repository"},
		{replica.Apt, "components", "component", "NAMES...", into(&r.Apt.Components, namesOf(verbatim)),
			"Components, like main,contrib (default: all)"},
		{replica.Apt, "architectures", "arch", "NAMES...", into(&r.Apt.Architectures, namesOf(verbatim)),
			"Architectures, like amd64,arm64 (default: all)"},
		{replica.Apt, "sources", "sources", "", into(&r.Apt.Sources, boolean),
			"Take source packages too"},
		{replica.Apt, "packages", "package", "NAMES...", into(&r.Apt.Packages, namesOf(verbatim)),
			"Take only these packages, and all that they depend on"},
		{replica.Apt, "newest", "newest", "N", into(&r.Apt.Newest, count),
			"Take only the newest N versions of each package"},
		{replica.Apt, "keyring", "keyring", "FILE", into(&r.Keyring, l.keyring),
			"Keys that the releases must be signed with"},
	}
}

func feedSettings(f *replica.FeedTerms) []replicaSetting {
	return slices.Concat([]replicaSetting{
		{replica.Feed, "side_files", "side-file", "NAME...", into(&f.SideFiles, listOf(fileName)),
			"A file beside the manifest to take too, like feed-codes.json; may be repeated"},
		{replica.Feed, "fields", "field", "FIELD=NAME...", into(&f.Fields, fieldNames),
			"The manifest's own name for snapshots, deltas, path, size, sha256 or time, like path=file; may be repeated"},
	}, expirySettings("snapshots", &f.Snapshots), expirySettings("deltas", &f.Deltas))
}

// expiryTables are the sub-tables whose keys are settings of their own.
var expiryTables = []string{"snapshots", "deltas"}

func expirySettings(list string, e *replica.Expiry) []replicaSetting {
	return []replicaSetting{
		{replica.Feed, list + ".max_keep_count", list + "-max-keep-count", "N", into(&e.MaxCount, count),
			"Keep only the newest N " + list + " (default: 0, for all)"},
		{replica.Feed, list + ".max_keep_interval", list + "-max-keep-interval", "TIME", into(&e.MaxInterval, duration),
			"Keep no " + list + " older than this, like 7d"},
		{replica.Feed, list + ".must_keep_count", list + "-must-keep-count", "N", into(&e.MustCount, count),
			"Keep the newest N " + list + " in any case"},
		{replica.Feed, list + ".must_keep_interval", list + "-must-keep-interval", "TIME", into(&e.MustInterval, duration),
			"Keep " + list + " up to this age in any case"},
	}
}

func treeSettings(t *replica.Terms) []replicaSetting {
	return []replicaSetting{
		{replica.Tree, "depth", "depth", "N", into(&t.Depth, count),
			"How deep to go: 1 takes only the top folder's files"},
		{replica.Tree, "missing_only", "missing-only", "", into(&t.MissingOnly, boolean),
			"Do not ask whether files that are there already have changed"},
		{replica.Tree, "check", "check", "PATTERN...", into(&t.Check, patterns),
			"Files to ask about despite --missing-only; may be repeated"},
	}
}
