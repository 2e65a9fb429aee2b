package s3bucket

import (
	"fmt"
	"strings"
	"testing"

	"aptriever/domain/config"
)

func TestLocate(t *testing.T) {
	const all = "AWS_ENDPOINT_URL=http://any.example AWS_ENDPOINT_URL_S3=http://s3.example AWS_REGION=north AWS_DEFAULT_REGION=south"
	for _, c := range []struct{ url, env, want string }{
		{"s3://fleet", "", "{fleet  us-east-1 https://s3.amazonaws.com}"},
		{"s3://fleet/a/b/", "AWS_ENDPOINT_URL=http://any.example AWS_DEFAULT_REGION=south", "{fleet a/b south http://any.example}"},
		{"s3://fleet", all, "{fleet  north http://s3.example}"},
		{"s3://fleet?endpoint=https://own.example:9000/&region=west", all, "{fleet  west https://own.example:9000/}"},
		{"s3://fleet?endpoint=https://s3.eu-west-1.amazonaws.com", all, "eu-west-1 https"},
		{"s3://fleet", "AWS_ENDPOINT_URL=http://key:secret@s3.example", "a server's URL"},
	} {
		t.Run(c.url, func(t *testing.T) {
			for variable := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			u, err := config.ParseBucket(c.url)
			ok(t, err)
			at, err := locate(u)
			got := fmt.Sprintf("{%s %s %s %v}", at.bucket, at.prefix, at.region, at.endpoint)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, "secret") {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
