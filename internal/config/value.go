package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gobstopper/gobstopper/internal/limits"
	"github.com/gobstopper/gobstopper/internal/plan"
)

// Assignment gives a key a value, which is JSON whatever it was read from.
type Assignment struct {
	Key    *Key
	Value  json.RawMessage
	Origin string
}

func (a Assignment) apply(s *Settings) error {
	decoder := json.NewDecoder(bytes.NewReader(a.Value))
	decoder.DisallowUnknownFields()
	return decoder.Decode(a.Key.field(s))
}

// check refuses a value that no other setting could bring into range.
func (a Assignment) check() error {
	loosest := Default()
	loosest.Policy.Floor = limits.MinFloor
	loosest.Policy.Trigger = limits.MaxTrigger
	err := a.apply(&loosest)
	if err == nil && (a.Key.valid == nil || a.Key.valid(&loosest)) {
		return nil
	}
	if err != nil && a.Key.Table == "" { // a table of its own: say where in it
		return fmt.Errorf("%w (%s)", a.outOfRange(), strings.TrimPrefix(err.Error(), "json: "))
	}
	return a.outOfRange()
}

func (a Assignment) outOfRange() error { return fmt.Errorf("%v; it must be %s", a, a.Key.Range) }

func (a Assignment) String() string {
	if a.Origin == "" {
		return fmt.Sprintf("%s is %.200s", a.Key.Name, a.Value)
	}
	return fmt.Sprintf("%s is %.200s (%s)", a.Key.Name, a.Value, a.Origin)
}

// Get returns the key's value and where it came from.
func (s Settings) Get(key *Key) Assignment {
	s.Judge = s.Judge.Complete()
	if s.Policy.Protect == nil {
		s.Policy.Protect = []string{}
	}
	a := Assignment{Key: key}
	a.Value, _ = json.Marshal(key.field(&s)) // it was read from JSON, or is a default
	if s.origins != nil {
		a.Origin = cmp.Or(s.origins[key.Name], "default")
	}
	return a
}

// CheckFrom refuses settings that are out of range, with the key, the value, its origin and the range.
// origins says, by a key's name, where its value came from.
func (s Settings) CheckFrom(origins map[string]string) error {
	s.origins = origins
	for i := range Keys {
		key := &Keys[i]
		if key.valid == nil || key.valid(&s) {
			continue
		}
		err := s.Get(key).outOfRange()
		if other := lookup(func(k *Key) bool { return k.Name == key.against }); other != nil {
			return fmt.Errorf("%w, and %v", err, s.Get(other))
		}
		return err
	}
	return nil
}

// milliseconds is a duration that is written as a whole number.
type milliseconds time.Duration

func (m milliseconds) MarshalJSON() ([]byte, error) {
	return json.Marshal(time.Duration(m).Milliseconds())
}

func (m *milliseconds) UnmarshalJSON(data []byte) error {
	var n int64
	err := json.Unmarshal(data, &n)
	*m = milliseconds(time.Duration(min(max(n, 0), math.MaxInt32)) * time.Millisecond) // too large must not wrap into range
	return err
}

// midTurn is written as true, false or "auto".
type midTurn plan.MidTurn

var midTurnValues = []string{plan.InLongTurns: `"auto"`, plan.InAnyTurn: "true", plan.InNoTurn: "false"}

func (m midTurn) MarshalJSON() ([]byte, error) { return []byte(midTurnValues[m]), nil }

func (m *midTurn) UnmarshalJSON(data []byte) error {
	i := slices.Index(midTurnValues, string(data))
	if i < 0 {
		return errors.New("unknown value")
	}
	*m = midTurn(i)
	return nil
}
