package tomlconfig

import (
	"slices"
	"strings"
)

const variablePrefix = "APTRIEVER_"

// testVariables are set by the project's own tests and scripts.
var testVariables = []string{"APTRIEVER_NO_SKIP", "APTRIEVER_TEST_ISOLATED", "APTRIEVER_WORLD_DIR"}

func variableFor(key string) string { return variablePrefix + strings.ToUpper(key) }

// CheckVariables gives an *Error for the first NAME=VALUE that looks like a setting and is none.
// Load lets those pass, as Kubernetes sets APTRIEVER_PORT and more for a service of that name.
func CheckVariables(environ []string) error {
	known := []string{variableFor("config")}
	for _, key := range keyNames() {
		known = append(known, variableFor(key))
	}
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, variablePrefix) && !slices.Contains(known, name) && !slices.Contains(testVariables, name) {
			return &Error{Source: name, Reason: "unknown variable; the nearest known one is " + nearest(name, known)}
		}
	}
	return nil
}
