package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobstopper/gobstopper/internal/fileio"
)

// providers gives the client of each table under [provider].
var providers = map[string]string{"claude": "claude", "claude_code": "claude", "codex": "codex"}

// Clients lists the values of client that may have settings of their own, after "" for any other.
var Clients = []string{"", "claude", "codex"}

// Sources say where settings come from.
type Sources struct {
	// Config is the file that --config names, if any: a host's JSON file, or a .toml file in place of the user's own.
	Config string
	Flags  []Assignment
}

func (s Sources) namesTOML() bool { return strings.EqualFold(filepath.Ext(s.Config), ".toml") }

// File is the path of config.toml, which need not exist. It is "" for a user with no home.
func (s Sources) File() string {
	if s.namesTOML() {
		return s.Config
	}
	base, err := fileio.ConfigHome()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "gobstopper", "config.toml")
}

// Layers are the sources as they were read.
type Layers struct {
	// general stands below the table of a client, and overrides above it.
	general, overrides []Assignment
	// byClient holds the tables under [provider].
	byClient map[string][]Assignment
}

const maxFileBytes = 16 << 20

// Load reads the sources. It refuses an unknown key or a bad value wherever it stands,
// and a combination of values that is out of range for every client.
func (s Sources) Load() (*Layers, error) {
	l := &Layers{byClient: map[string][]Assignment{}}
	data, err := fileio.ReadTextFile(s.File(), maxFileBytes)
	if err == nil {
		err = l.readTOML(s.File(), data)
	}
	if err != nil && (s.namesTOML() || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	if s.Config != "" && !s.namesTOML() {
		l.overrides, err = ReadHost(s.Config)
		if err != nil {
			return nil, err
		}
	}
	for _, flag := range s.Flags {
		if err := flag.check(); err != nil {
			return nil, err
		}
	}
	l.overrides = append(l.overrides, s.Flags...)
	for _, client := range Clients {
		if _, err := l.For(client); err == nil {
			return l, nil
		}
	}
	_, err = l.For("")
	return nil, err
}

// EveryClient reads the sources once, and returns the settings for each of Clients.
func (s Sources) EveryClient() (map[string]Settings, error) {
	layers, err := s.Load()
	if err != nil {
		return nil, err
	}
	return layers.EveryClient()
}

// For returns the settings in effect for a client: "claude", "codex", or anything else for none in particular.
func (l *Layers) For(client string) (Settings, error) {
	return Resolve(slices.Concat(l.general, l.byClient[client], l.overrides))
}

// EveryClient is For each of Clients.
func (l *Layers) EveryClient() (all map[string]Settings, err error) {
	all = map[string]Settings{}
	for _, client := range Clients {
		all[client], err = l.For(client)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Resolve lays assignments over the defaults, in order.
func Resolve(assignments []Assignment) (Settings, error) {
	s := Default()
	s.origins = map[string]string{}
	for _, a := range assignments {
		if err := a.apply(&s); err != nil {
			return s, fmt.Errorf("%v: %w", a, err)
		}
		s.origins[a.Key.Name] = a.Origin
	}
	return s, s.CheckFrom(s.origins)
}
