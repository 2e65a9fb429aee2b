package tomlconfig

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/domain/pool"
)

const (
	archivesTable  = "archives"
	additionsTable = "additional_mirrors"
)

var (
	archiveKeys = []string{"mirrors", "keyring", "auth_file"}
	pageNames   = []string{"metrics", "healthz", "favicon.ico", "robots.txt"}
	// archiveName is safe in a URL and as a file name, and cannot be taken for aptriever's own /-/.
	archiveName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)
)

func (l *loader) readTables() (err error) {
	if v, ok := l.given[archivesTable]; ok {
		if l.config.Archives, err = l.archives(v); err != nil {
			return err
		}
	}
	v, ok := l.given[additionsTable]
	if !ok {
		return nil
	}
	if len(l.config.Archives) > 0 {
		return v.errorf("adds to the built-in pools, which [archives] turns off; add the mirrors to an archive instead")
	}
	l.config.AdditionalMirrors, err = additions(v)
	return err
}

func (l *loader) archives(v value) (archives []config.Archive, err error) {
	entries, err := v.entries()
	for _, entry := range entries {
		archive, err := l.archive(entry)
		if err != nil {
			return nil, err
		}
		archives = append(archives, archive)
	}
	slices.SortFunc(archives, func(a, b config.Archive) int { return strings.Compare(a.Name, b.Name) })
	return archives, err
}

func (l *loader) archive(v value) (a config.Archive, err error) {
	fields, err := namedTable(v, "archive", archiveKeys)
	if err != nil {
		return a, err
	}
	a.Name = v.key
	if a.Mirrors, a.Logins, err = mirrors(fields["mirrors"], mirror); err != nil {
		return a, err
	}
	if keyring, ok := fields["keyring"]; ok {
		if a.Keyring, err = l.keyring(keyring); err != nil {
			return a, err
		}
	}
	if authFile, ok := fields["auth_file"]; ok {
		err = l.addLogins(&a, authFile)
	}
	return a, err
}

// namedTable gives the fields of an archive or a replica, which is served under its name.
func namedTable(v value, noun string, keys []string) (map[string]value, error) {
	if _, isTable := v.data.(map[string]any); !isTable && slices.Contains(keys, v.key) {
		return nil, v.errorf("needs the %s's name above it, as in [%s.NAME]", noun, v.parent)
	}
	if !archiveName.MatchString(v.key) {
		return nil, v.fail("the " + noun + " name " + quote(v.key) +
			` may have only letters, digits, ".", "_" and "-", and may not start with "." or "-"`)
	}
	if slices.Contains(pageNames, v.key) {
		return nil, v.errorf("/%s is one of aptriever's own pages; give the %s another name", v.key, noun)
	}
	fields, err := v.fields(keys)
	if list, ok := fields["mirrors"]; err == nil && (!ok || len(list.items()) == 0) {
		return nil, v.errorf(`has no mirrors; add a line like mirrors = ["http://ftp.debian.org/debian"]`)
	}
	return fields, err
}

func (l *loader) keyring(v value) (string, error) {
	path, err := l.readableFile(v)
	if err != nil {
		return "", err
	}
	if path == "" { // as from a template's unset variable, which must not turn the checks off
		return "", v.errorf("is empty; name a file, or remove the line to leave signatures to the client")
	}
	if err := l.checkKeyring(path); err != nil {
		return "", v.errorf("%v", err)
	}
	return path, nil
}

func additions(v value) (map[string][]*url.URL, error) {
	var poolNames []string
	for _, plan := range pool.Plans() {
		poolNames = append(poolNames, plan.Name())
	}
	fields, err := v.fields(poolNames)
	if err != nil {
		return nil, err
	}
	pools := map[string][]*url.URL{}
	for _, name := range poolNames {
		if list, ok := fields[name]; ok {
			if pools[name], err = publicMirrors(list); err != nil {
				return nil, err
			}
		}
	}
	return pools, nil
}

func publicMirrors(v value) ([]*url.URL, error) {
	urls, logins, err := mirrors(v, mirror)
	if len(logins) > 0 {
		return nil, v.errorf("a mirror that needs a password cannot join a pool; put it under [archives.NAME]")
	}
	for i, u := range urls {
		if classOf(u) != address.Public {
			return nil, v.items()[i].errorf("a mirror at a private address cannot join a pool; put it under [archives.NAME]")
		}
	}
	return urls, err
}
