package main

import (
	"cmp"
	"os"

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
	return tomlconfig.Load(f.file(), overrides, os.Getenv, checkKeyring)
}

func checkKeyring(path string) error {
	_, err := loadKeyring(path)
	return err
}

// loadAsOwner is for a command that writes in the folders, which may be a service's.
func (f configFlag) loadAsOwner() (config.Config, error) {
	cfg, err := f.load(nil)
	if err != nil {
		return cfg, err
	}
	return cfg, owner.Become(cfg.CacheDir, cfg.StateDir)
}
