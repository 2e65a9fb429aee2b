//go:build race

package rig

func init() { buildArgs = append(buildArgs, "-race") }
