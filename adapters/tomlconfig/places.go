package tomlconfig

import (
	"bytes"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A place is the line of a key or list item, with the places of what it holds. Decoded values have lost theirs.
type place struct {
	line   int
	inside map[string]*place
}

// at gives the place of a key or index, which is taken to be on the given line if it is not known yet.
func (p *place) at(key string, line int) *place {
	if p.inside == nil {
		p.inside = map[string]*place{}
	}
	if p.inside[key] == nil {
		p.inside[key] = &place{line: line}
	}
	return p.inside[key]
}

type placeFinder struct{ text []byte }

func placesIn(text []byte) *place {
	var parser unstable.Parser
	parser.Reset(text)
	finder, root := placeFinder{text}, &place{}
	for table := root; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			finder.value(finder.key(table, node), node.Value())
		} else {
			table = finder.key(root, node)
		}
	}
	return root
}

func (f placeFinder) key(p *place, node *unstable.Node) *place {
	for parts := node.Key(); parts.Next(); {
		p = p.at(string(parts.Node().Data), f.line(parts.Node(), p))
	}
	return p
}

func (f placeFinder) value(p *place, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			f.value(f.key(p, child), child.Value())
		} else {
			f.value(p.at(strconv.Itoa(i), f.line(child, p)), child)
		}
	}
}

func (f placeFinder) line(node *unstable.Node, parent *place) int {
	if node.Raw.Length == 0 { // the parser does not place every kind of node
		return parent.line
	}
	return 1 + bytes.Count(f.text[:node.Raw.Offset], []byte("\n"))
}
