package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"aptriever/adapters/owner"
	"aptriever/adapters/tomlconfig"
	"aptriever/domain/config"
)

// systemConfig is read if it exists and no other file is named, so that all commands find the service's folders.
const systemConfig = "/etc/aptriever/aptriever.toml"

// configFlag is the flag of every command that reads the configuration.
type configFlag struct {
	Config string `short:"c" placeholder:"FILE" env:"APTRIEVER_CONFIG" help:"Configuration file (default: /etc/aptriever/aptriever.toml, if it exists)"`
}

func (f configFlag) file() string {
	if _, err := os.Stat(systemConfig); err == nil {
		return cmp.Or(f.Config, systemConfig)
	}
	return f.Config
}

func (f configFlag) load(overrides map[string]string) (config.Config, error) {
	return tomlconfig.Load(f.file(), overrides, os.Getenv, func(path string) error {
		_, err := loadKeyring(path)
		return err
	})
}

// loadAsOwner is for a command that writes in the folders, which may be a service's.
func (f configFlag) loadAsOwner() (config.Config, error) {
	cfg, err := f.load(nil)
	if err != nil {
		return cfg, err
	}
	return cfg, owner.Become(cfg.CacheDir, cfg.StateDir)
}

// A setting is the flag for one top-level key. It keeps its text for the configuration to judge.
type setting struct {
	text string
	set  bool
}

// Decode implements kong.MapperValue.
func (s *setting) Decode(ctx *kong.DecodeContext) error {
	s.set = true
	return ctx.Scan.PopValueInto("value", &s.text)
}

// A toggle is a setting that needs no value to be turned on.
type toggle struct{ setting }

// IsBool implements kong.BoolMapperValue.
func (*toggle) IsBool() bool { return true }

// Decode implements kong.MapperValue.
func (t *toggle) Decode(ctx *kong.DecodeContext) error {
	if t.text, t.set = "true", true; ctx.Scan.Peek().Type == kong.FlagValueToken {
		return t.setting.Decode(ctx)
	}
	return nil
}

func (s *setting) value() (string, bool) { return s.text, s.set }

// settingFlags makes a struct with a flag for each top-level key, so that the keys are listed in one place only.
func settingFlags() any {
	var fields []reflect.StructField
	for i, key := range tomlconfig.Keys() {
		kind, help := reflect.TypeFor[setting](), key.Help
		if key.Default == "true" || key.Default == "false" {
			kind = reflect.TypeFor[toggle]()
		}
		if key.Default != "" {
			help += " (default: " + key.Default + ")"
		}
		tag := fmt.Sprintf(`name:%q help:%q placeholder:"VALUE" group:"Settings, also as APTRIEVER_NAME or in the file:"`,
			strings.ReplaceAll(key.Name, "_", "-"), help)
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Key", i), Type: kind, Tag: reflect.StructTag(tag)})
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}

// overridesOf gives the keys that were set among settingFlags.
func overridesOf(flags any) map[string]string {
	overrides := map[string]string{}
	for i, key := range tomlconfig.Keys() {
		flag, _ := reflect.ValueOf(flags).Elem().Field(i).Addr().Interface().(interface{ value() (string, bool) })
		if text, set := flag.value(); set {
			overrides[key.Name] = text
		}
	}
	return overrides
}
