package directory

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// decodeXML fills v, whose tags name elements in lower case.
func decodeXML(text string, v any) error {
	source := xml.NewDecoder(strings.NewReader(text))
	source.Entity, source.CharsetReader = xml.HTMLEntity, charset.NewReaderLabel
	err := xml.NewTokenDecoder(lowerCase{source}).Decode(v)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok && strings.HasPrefix(syntax.Msg, "unexpected EOF") {
		return errors.New("it is cut short")
	}
	if errors.Is(err, io.EOF) {
		return errors.New("it holds no XML")
	}
	return err
}

type lowerCase struct{ source *xml.Decoder }

func (l lowerCase) Token() (xml.Token, error) {
	token, err := l.source.Token()
	switch element := token.(type) {
	case xml.StartElement:
		token = xml.StartElement{Name: xml.Name{Local: strings.ToLower(element.Name.Local)}}
	case xml.EndElement:
		token = xml.EndElement{Name: xml.Name{Local: strings.ToLower(element.Name.Local)}}
	}
	return token, err
}
