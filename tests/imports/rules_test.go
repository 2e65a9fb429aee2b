package imports

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

const module = "aptriever"

// mayImport lists the other layers that each layer sees. cmd and tests see all.
var mayImport = map[string][]string{
	"domain":   {},
	"ports":    {"domain"},
	"app":      {"domain", "ports"},
	"adapters": {"domain", "ports"},
}

// pure lists the libraries open to the domain; "/..." takes in the packages below.
// It is a list of what is allowed, so that a new library is a decision and not an oversight.
var pure = []string{
	"archive/tar", "bufio", "bytes", "cmp", "compress/...", "container/...", "crypto/md5", "crypto/sha1", "crypto/sha256",
	"crypto/sha512", "crypto/subtle", "encoding/...", "errors", "fmt", "hash", "hash/crc32", "hash/crc64",
	"hash/fnv", "html", "io", "iter", "maps", "math/...", "net/netip", "net/url", "path", "reflect", "regexp/...",
	"slices", "sort", "strconv", "strings", "text/tabwriter", "time", "unicode/...",

	"github.com/agnivade/levenshtein",
	"github.com/bmatcuk/doublestar/v4",
	"github.com/mikelolasagasti/xz",
	"github.com/ulikunitz/xz/...",
	"golang.org/x/net/html/...",
	"golang.org/x/text/...",
	"pault.ag/go/debian/dependency",
	"pault.ag/go/debian/version",
}

// impure picks out, in libraries that are otherwise pure, the names that reach the
// clock, the terminal or the global source of randomness.
var impure = map[string]func(name string) bool{
	"time": oneOf("Now", "Since", "Until", "After", "AfterFunc", "Sleep", "Tick", "NewTimer", "NewTicker",
		"Local", "LoadLocation"),
	"fmt":          oneOf("Print", "Printf", "Println", "Scan", "Scanf", "Scanln"),
	"math/rand":    globalRandomness,
	"math/rand/v2": globalRandomness,
}

func oneOf(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

func globalRandomness(name string) bool {
	return !strings.HasPrefix(name, "New") && !oneOf("Rand", "Source", "Source64", "PCG", "ChaCha8", "Zipf")(name)
}

// violations gives the rules that a file breaks. Its name is relative to the module's root.
func violations(name string, source []byte) ([]string, error) {
	layer := firstElement(name)
	if _, ruled := mayImport[layer]; !ruled || strings.HasSuffix(name, "_test.go") {
		return nil, nil
	}
	c := checker{name: name, layer: layer, positions: token.NewFileSet(), imported: map[string]string{}}
	file, err := parser.ParseFile(c.positions, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, spec := range file.Imports {
		c.checkImport(spec)
	}
	if layer == "domain" {
		ast.Inspect(file, c.checkPurity)
	}
	return c.found, nil
}

type checker struct {
	name, layer string
	positions   *token.FileSet
	imported    map[string]string // import paths by the name that the file knows them by
	found       []string
}

func (c *checker) report(at ast.Node, format string, args ...any) {
	c.found = append(c.found, fmt.Sprintf("%s: %s", c.positions.Position(at.Pos()), fmt.Sprintf(format, args...)))
}

func (c *checker) checkImport(spec *ast.ImportSpec) {
	target, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	local := path.Base(strings.TrimSuffix(target, "/v2"))
	if spec.Name != nil {
		local = spec.Name.Name
	}
	c.imported[local] = target

	inner, ours := strings.CutPrefix(target, module+"/")
	switch {
	case ours:
		c.checkLayer(spec, inner)
	case c.layer == "domain" && !isPure(target):
		c.report(spec, "domain imports %s, which is not on the list of pure libraries", target)
	case c.layer == "domain" && local == ".":
		c.report(spec, "a dot import hides what domain uses of %s", target)
	}
}

func (c *checker) checkLayer(at ast.Node, target string) {
	switch layer := firstElement(target); {
	case layer != c.layer && !slices.Contains(mayImport[c.layer], layer):
		c.report(at, "%s must not import %s", c.layer, target)
	case layer == "adapters" && adapterOf(target) != adapterOf(c.name) && adapterOf(target) != "internal":
		c.report(at, "an adapter must not import another, %s", target)
	}
}

func (c *checker) checkPurity(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GoStmt:
		c.report(node, "domain starts a goroutine")
	case *ast.SelectorExpr:
		if qualifier, ok := node.X.(*ast.Ident); ok {
			library := c.imported[qualifier.Name]
			if banned := impure[library]; banned != nil && banned(node.Sel.Name) {
				c.report(node, "domain uses %s.%s", library, node.Sel.Name)
			}
		}
	}
	return true
}

func isPure(library string) bool {
	return slices.ContainsFunc(pure, func(pattern string) bool {
		root, tree := strings.CutSuffix(pattern, "/...")
		return library == root || tree && strings.HasPrefix(library, root+"/")
	})
}

func firstElement(name string) string {
	first, _, _ := strings.Cut(name, "/")
	return first
}

func adapterOf(name string) string { return firstElement(strings.TrimPrefix(name, "adapters/")) }
