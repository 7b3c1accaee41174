package live

// recentMap is a map that forgets the keys which have not been used lately. The zero value is ready to use.
type recentMap[K comparable, V any] struct{ newer, older map[K]*V }

// recentKeys is how many other keys must be used before one can be forgotten. A history has fewer items.
const recentKeys = 128 << 10

// find returns a key's value, or nil.
func (m *recentMap[K, V]) find(key K) *V {
	if value := m.newer[key]; value != nil {
		return value
	}
	return m.older[key]
}

// use returns a key's value, which is zero if the key is new.
func (m *recentMap[K, V]) use(key K) *V {
	if value := m.newer[key]; value != nil {
		return value
	}
	value := m.older[key]
	if value == nil {
		value = new(V)
	}
	if m.newer == nil || len(m.newer) >= recentKeys {
		m.older = m.newer
		m.newer = map[K]*V{}
	}
	m.newer[key] = value
	return value
}
