package main

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"aptriever/domain/tuning"
)

// A constant is one field of tuning.Constants.
type constant struct{ reflect.Value }

func constantOf(k *tuning.Constants, name string) (constant, error) {
	field := reflect.ValueOf(k).Elem().FieldByName(name)
	if !field.IsValid() {
		return constant{}, fmt.Errorf("there is no constant %q; they are in domain/tuning", name)
	}
	return constant{field}, nil
}

func (c constant) number() float64 {
	if c.CanFloat() {
		return c.Float()
	}
	return float64(c.Int())
}

func (c constant) setNumber(n float64) {
	if c.CanFloat() {
		c.SetFloat(n)
	} else {
		c.SetInt(int64(math.Round(n)))
	}
}

func (c constant) parse(text string) error {
	if c.Type() == reflect.TypeFor[time.Duration]() {
		d, err := time.ParseDuration(text)
		c.SetInt(int64(d))
		return err
	}
	n, err := strconv.ParseFloat(text, 64)
	c.setNumber(n)
	return err
}

func (c *common) constants() (*tuning.Constants, error) {
	k := tuning.Default()
	for name, text := range c.Set {
		field, err := constantOf(k, name)
		if err == nil {
			err = field.parse(text)
		}
		if err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (c *common) load() ([]maker, *tuning.Constants, error) {
	makers, err := c.makers()
	if err != nil {
		return nil, nil, err
	}
	k, err := c.constants()
	return makers, k, err
}
