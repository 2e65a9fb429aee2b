package main

import (
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"aptriever/adapters/tomlconfig"
	"aptriever/domain/config"
	"aptriever/domain/replica"
)

// A setting is the flag for one key. It keeps its texts for the configuration to judge.
type setting struct{ texts []string }

// Decode implements kong.MapperValue.
func (s *setting) Decode(ctx *kong.DecodeContext) error {
	s.texts = append(s.texts, "")
	return ctx.Scan.PopValueInto("value", &s.texts[len(s.texts)-1])
}

func (s *setting) given() []string { return s.texts }

// A toggle is a setting that needs no value to be turned on.
type toggle struct{ setting }

// IsBool implements kong.BoolMapperValue.
func (*toggle) IsBool() bool { return true }

// Decode implements kong.MapperValue.
func (t *toggle) Decode(ctx *kong.DecodeContext) error {
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		return t.setting.Decode(ctx)
	}
	t.texts = append(t.texts, "true")
	return nil
}

// flagField declares a flag of a struct that is made at run time, so that the keys are listed in one place only.
func flagField(name, placeholder, help, group string, isSwitch bool) reflect.StructField {
	kind := reflect.TypeFor[setting]()
	if isSwitch {
		kind = reflect.TypeFor[toggle]()
	}
	tag := fmt.Sprintf("name:%q placeholder:%q help:%q group:%q", name, placeholder, help, group)
	return reflect.StructField{Name: "Flag_" + strings.ReplaceAll(name, "-", "_"), Type: kind, Tag: reflect.StructTag(tag)}
}

// textsOf gives all that was given for one flagField of a struct.
func textsOf(flags any, field int) []string {
	flag, _ := reflect.TypeAssert[interface{ given() []string }](reflect.ValueOf(flags).Elem().Field(field).Addr())
	return flag.given()
}

// settingFlags makes a struct with a flag for each top-level key.
func settingFlags() any {
	var fields []reflect.StructField
	for _, key := range tomlconfig.Keys() {
		help := key.Help
		if key.Default != "" {
			help += " (default: " + key.Default + ")"
		}
		fields = append(fields, flagField(strings.ReplaceAll(key.Name, "_", "-"), "VALUE", help,
			"Settings, also as APTRIEVER_NAME or in the file:", key.Default == "true" || key.Default == "false"))
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}

// overridesOf gives the keys that were set among settingFlags.
func overridesOf(flags any) map[string]string {
	overrides := map[string]string{}
	for i, key := range tomlconfig.Keys() {
		if texts := textsOf(flags, i); len(texts) > 0 {
			overrides[key.Name] = texts[len(texts)-1]
		}
	}
	return overrides
}

// replicaFlags makes a struct with a flag for each key of a replica.
func replicaFlags() any {
	groups := map[replica.Kind]string{
		"": "For any kind:", replica.Apt: "For an apt archive:", replica.Feed: "For a feed:", replica.Tree: "For a tree:",
	}
	var fields []reflect.StructField
	for _, flag := range tomlconfig.ReplicaFlags() {
		fields = append(fields, flagField(flag.Name, flag.Placeholder, flag.Help, groups[flag.Kind], flag.Placeholder == ""))
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}

// replicaOf gives the replica that a command line with replicaFlags describes.
func replicaOf(flags any, urls []string, dir string) (config.Replica, error) {
	given := map[string][]string{}
	for i, flag := range tomlconfig.ReplicaFlags() {
		given[flag.Name] = textsOf(flags, i)
	}
	return tomlconfig.Replica(urls, dir, given, os.Getenv, checkKeyring)
}
