package aptconf

import (
	"cmp"
	"context"
	_ "embed" // for the detector
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	// mark tells the files of setup from anybody else's. Setup only ever adds its own, so removing them is an exact undo.
	mark = `Written by "aptriever setup". "aptriever setup --undo" removes it.`
	// earlierDetector keeps the command that setup displaced, for the detector to fall back on.
	earlierDetector = "Aptriever::Earlier-Auto-Detect"
)

//go:embed detect.bash
var detectorScript string

var (
	errNoApt = errors.New("this machine has no apt")
	// plainHost has nothing that a shell would interpret.
	plainHost = regexp.MustCompile(`^[\w.:-]+$`)
)

// A File is one that setup adds.
type File struct {
	Path string
	Text string
	Mode fs.FileMode
}

func (a *Apt) detectorPath() string { return filepath.Join(a.etc, "aptriever-detect-proxy") }

// confPath sorts after the files of other detectors, not all of which begin with a number.
func (a *Apt) confPath() string { return filepath.Join(a.parts, "zz-aptriever") }

// Plan gives the files that point apt at a daemon. The detector comes before the file that names it.
func (a *Apt) Plan(daemon *url.URL) ([]File, error) {
	if daemon.Scheme != "http" || !plainHost.MatchString(daemon.Hostname()) {
		return nil, fmt.Errorf("%s is not a URL like http://cache.example:3143", daemon.Redacted())
	}
	if _, err := a.Installed(); err != nil {
		return nil, err
	}
	script := strings.NewReplacer(
		"@HOST@", daemon.Hostname(), "@PORT@", cmp.Or(daemon.Port(), "80"), "@DAEMON@", "http://"+daemon.Host,
	).Replace(detectorScript)
	return []File{{a.detectorPath(), script, 0o755}, {a.confPath(), a.conf(), 0o644}}, nil
}

func (a *Apt) conf() string {
	text := "// " + mark + "\n" + setting("Acquire::http::Proxy-Auto-Detect", a.detectorPath())
	// https would inherit what was detected for http on the same host.
	if own := a.detector("https"); own == "" || own == a.detectorPath() {
		text += setting("Acquire::https::Proxy-Auto-Detect", a.detectorPath())
	}
	if earlier := a.displacedDetector(); earlier != "" {
		text += setting(earlierDetector, earlier)
	}
	return text
}

func (a *Apt) displacedDetector() string {
	if current := a.detector("http"); current != a.detectorPath() {
		return current
	}
	return a.options[strings.ToLower(earlierDetector)]
}

// Install writes a plan's files, and takes them away again unless apt then heeds them.
func (a *Apt) Install(ctx context.Context, files []File) error {
	for _, f := range files {
		// Not subject to the umask, as apt runs the detector as another user.
		err := renameio.WriteFile(f.Path, []byte(f.Text), f.Mode, renameio.WithStaticPermissions(f.Mode),
			renameio.WithTempDir(filepath.Dir(f.Path)))
		if err != nil {
			return errors.Join(err, a.Uninstall())
		}
	}
	if err := a.checkHeeded(ctx); err != nil {
		return errors.Join(err, a.Uninstall())
	}
	return nil
}

func (a *Apt) checkHeeded(ctx context.Context) error {
	now, err := Ask(ctx)
	if err != nil {
		return err
	}
	if winner := now.detector("http"); winner != a.detectorPath() {
		return fmt.Errorf("a file that apt reads later, such as %s, sets Proxy-Auto-Detect to %q: remove that line first", a.main, winner)
	}
	// A detector that apt cannot run would stop every download.
	_, err = now.proxyOf(ctx, "localhost")
	return err
}

// Installed gives the paths of the files that an earlier setup wrote, in the order to remove them.
func (a *Apt) Installed() (paths []string, err error) {
	if a.etc == "" {
		return nil, errNoApt
	}
	for _, path := range []string{a.confPath(), a.detectorPath()} {
		switch text, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !strings.Contains(string(text), mark):
			return nil, fmt.Errorf("%s was not written by aptriever: move it away first", path)
		default:
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// Uninstall removes the files of setup.
func (a *Apt) Uninstall() error {
	paths, err := a.Installed()
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return err
}

// Fallback gives the setting that apt goes by when the daemon is away, or "" if it then goes direct.
func (a *Apt) Fallback() string {
	if routeOf(a.options[httpProxy]) != "" {
		return cmp.Or(a.displacedDetector(), "Acquire::http::Proxy")
	}
	return a.displacedDetector()
}

// Pinned gives the hosts that have a proxy setting of their own, which setup leaves in force.
func (a *Apt) Pinned() []string { return slices.Sorted(maps.Keys(a.hostProxies())) }
