package task

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Param is a value that a task gets as a variable. It is stored and shown.
type Param struct {
	Name  string
	Value Text
}

// Params are an object in JSON, whose order is kept.
type Params []Param

// String shows them as a shell would set them.
func (p Params) String() string {
	words := make([]string, len(p))
	for i, param := range p {
		words[i] = param.Name + "=" + Quote(string(param.Value))
	}
	return strings.Join(words, " ")
}

// MarshalJSON writes an object. A name needs no escapes, being that of a variable.
func (p Params) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, param := range p {
		value, err := param.Value.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(object, `"`+param.Name+`":`...), value...)
	}
	return append(object, '}'), nil
}

// UnmarshalJSON reads an object.
func (p *Params) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "{}" || text == "null" {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return Errorf(Invalid, "params must be an object of names and values")
	}
	for *p = nil; decoder.More(); {
		key, _ := decoder.Token() // the caller has checked the syntax
		name, _ := key.(string)
		param := Param{Name: name}
		if err := decoder.Decode(&param.Value); err != nil {
			return err
		}
		*p = append(*p, param)
	}
	return nil
}
