package live

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
)

const (
	// keptConversations is how many stay in memory. One that comes back is read from the store.
	keptConversations = 256
	// savePause is the least time between two saves, each of which waits for the disk.
	savePause = time.Second
	// savePatience is how long a save waits for a locked archive. A proxy that is stopping waits that long too.
	savePatience = 2 * time.Second
)

// conversationCache holds the conversations that the editor has seen lately.
type conversationCache struct {
	// changed has a value once a conversation has something to save.
	changed chan struct{}

	mu     sync.Mutex
	byName map[archive.Conversation]*Conversation
}

func newConversationCache() *conversationCache {
	return &conversationCache{changed: make(chan struct{}, 1), byName: map[archive.Conversation]*Conversation{}}
}

// acquire returns a conversation, which stays in memory until it is released.
func (cache *conversationCache) acquire(name archive.Conversation, create func(archive.Conversation) *Conversation) *Conversation {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	c := cache.byName[name]
	if c == nil {
		c = create(name)
		cache.byName[name] = c
	}
	c.users++
	return c
}

// release also drops the conversations that were used longest ago, once there are twice too many.
func (cache *conversationCache) release(c *Conversation) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	c.users--
	if len(cache.byName) < 2*keptConversations {
		return
	}
	idle := slices.DeleteFunc(slices.Collect(maps.Values(cache.byName)), func(c *Conversation) bool { return c.users > 0 })
	slices.SortFunc(idle, func(a, b *Conversation) int { return b.snapshot().Updated.Compare(a.snapshot().Updated) })
	for _, old := range idle[min(keptConversations, len(idle)):] {
		delete(cache.byName, old.name)
	}
}

// find returns a conversation if it is in memory, and otherwise nil.
func (cache *conversationCache) find(name archive.Conversation) *Conversation {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return cache.byName[name]
}

func (cache *conversationCache) all() []*Conversation {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	return slices.Collect(maps.Values(cache.byName))
}

// saveSoon wakes keepSaved.
func (cache *conversationCache) saveSoon() {
	select {
	case cache.changed <- struct{}{}:
	default:
	}
}

// keepSaved calls save after each change until ctx is done, and then once more.
func (cache *conversationCache) keepSaved(ctx context.Context, save func(context.Context) error, failed func(error)) {
	for {
		select {
		case <-cache.changed:
		case <-ctx.Done():
		}
		last := ctx.Err() != nil
		err := save(patient(ctx, savePatience))
		if err != nil {
			failed(err)
			cache.saveSoon()
		}
		if last {
			return
		}
		select {
		case <-time.After(savePause):
		case <-ctx.Done():
		}
	}
}
