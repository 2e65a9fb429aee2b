package catalog

import (
	"aptriever/domain/apk"
	"aptriever/domain/digest"
	"aptriever/domain/predict"
	"aptriever/domain/route"
)

// ScanAlpine is Scan for an APKINDEX.tar.gz.
func ScanAlpine(file []byte, collect bool) (Scanned, error) {
	var builder Builder
	var scanned Scanned
	_, err := apk.ReadIndex(file, func(p *apk.Package) {
		scanned.Named++
		name, err := route.FromName(p.File())
		if err != nil || p.Control == nil || p.Size <= 0 {
			return
		}
		builder.Add(name, digest.Listing{Digest: digest.APK.FromBytes(p.Sum()), Size: p.Size})
		if collect {
			scanned.Packages = append(scanned.Packages, predict.Package{
				Name: p.Name, File: name, Size: p.Size, Skipped: p.Empty,
				Needs: predict.AlpineNames(p.Depends), Provides: predict.AlpineNames(p.Provides),
			})
		}
	})
	scanned.Table = builder.Bytes()
	return scanned, err
}
