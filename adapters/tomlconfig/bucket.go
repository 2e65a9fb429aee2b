package tomlconfig

import "aptriever/domain/config"

// bucket gives nil for an empty text.
func bucket(v value) (b *config.Bucket, err error) {
	s, err := text(v)
	if err != nil || s == "" {
		return nil, err
	}
	if b, err = config.ParseBucket(s); err != nil {
		return nil, v.errorf("%v", err)
	}
	return b, nil
}
