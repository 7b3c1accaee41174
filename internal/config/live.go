package config

import (
	"sync"

	"github.com/gobstopper/gobstopper/internal/plan"
)

// Live gives a long-running program the settings as they are now. It is safe for concurrent use.
type Live struct {
	sources Sources
	warn    func(error)

	mu      sync.Mutex
	good    map[string]Settings
	lastErr string
}

// Watch reads the sources, which must be in range for every client. If they later go bad, the last
// good settings stay in effect and warn is told, once for each fault.
func (s Sources) Watch(warn func(error)) (*Live, error) {
	good, err := s.EveryClient()
	return &Live{sources: s, warn: warn, good: good}, err
}

// WatchLeniently is Watch for a proxy that a client can't do without. Until the sources are good, it gives the
// defaults and the flags, with no new cuts and no archiving: the settings that can't be read may forbid those.
func (s Sources) WatchLeniently(warn func(error)) *Live {
	cautious, _ := Resolve(s.Flags) // they are out of range only in the policy, which is not used
	cautious.Policy = plan.Default()
	cautious.Policy.Enabled = false
	cautious.ArchiveSessions = false
	return &Live{sources: s, warn: warn, good: map[string]Settings{"": cautious}}
}

// For reads the files again, and returns the settings for a client.
func (l *Live) For(client string) Settings {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch fresh, err := l.sources.EveryClient(); {
	case err == nil:
		l.good = fresh
		l.lastErr = ""
	case err.Error() != l.lastErr:
		l.lastErr = err.Error()
		l.warn(err)
	}
	if settings, own := l.good[client]; own {
		return settings
	}
	return l.good[""]
}
