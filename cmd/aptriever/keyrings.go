package main

import (
	"os"

	"aptriever/adapters/apkkeys"
	"aptriever/adapters/keyrings"
	"aptriever/adapters/openpgp"
	"aptriever/app/archive"
	"aptriever/domain/config"
	"aptriever/domain/pool"
	"aptriever/ports"
)

// loadKeyring reads apk's keys, if that is what a path holds, and else an OpenPGP keyring.
func loadKeyring(path string) (ports.Keyring, error) {
	if keys, err := apkkeys.Load(path); err == nil {
		return keys, nil
	}
	return openpgp.Load(path)
}

func provideKeyrings(c *config.Config) (archive.Keyrings, error) {
	all := archive.Keyrings{}
	for _, a := range c.Archives {
		if a.Keyring == "" {
			continue
		}
		keyring, err := loadKeyring(a.Keyring)
		if err != nil {
			return nil, err
		}
		all[a.Name] = keyring
	}
	if len(c.Archives) > 0 {
		return all, nil
	}
	all["alpine"] = apkkeys.New(keyrings.Alpine(os.DirFS("/")))
	for _, plan := range pool.Plans() {
		if keyring, err := openpgp.Parse(keyrings.Bytes(os.DirFS("/"), plan.Name())); err == nil {
			all[plan.Name()] = keyring
		}
	}
	return all, nil
}
