// Package imports tests the module's shape: which layer may import which, that
// the domain is pure, and what the top level holds.
package imports
