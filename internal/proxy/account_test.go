package proxy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper/internal/archive"
	"github.com/gobstopper/gobstopper/internal/config"
	"github.com/gobstopper/gobstopper/internal/plan"
	"github.com/gobstopper/gobstopper/internal/plan/prices"
	"github.com/gobstopper/gobstopper/internal/savings"
)

// till is a provider that keeps a prompt cache and a bill. A token is three bytes, and an entry lives five minutes.
type till struct {
	world   *world
	mu      sync.Mutex
	entries map[[32]byte]time.Time
	dollars float64
	// last is the size of the last prompt.
	last int
}

// tillPrices are dollars for a million tokens: input, a read from the cache, and output.
var tillPrices = map[string][3]float64{"claude-opus-5-5": {4, 0.2, 20}, "claude-sonnet-4-5": {3, 0.3, 15}, "claude-haiku-4-5": {1, 0.1, 5}}

const tillOutput = 200

// dense is a word that costs a token more than its bytes do.
const dense = "x7Q"

type tillRequest struct {
	Model    string            `json:"model"`
	System   string            `json:"system"`
	Tools    json.RawMessage   `json:"tools"`
	Messages []json.RawMessage `json:"messages"`
}

func (b *till) charge(r tillRequest) (read, written int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.world.wait(0)
	key := sha256.Sum256([]byte(r.Model + r.System))
	keys := [][32]byte{key}
	sizes := []int{len(r.System) / 3}
	for _, m := range r.Messages {
		key = sha256.Sum256(append(key[:], m...))
		keys = append(keys, key)
		sizes = append(sizes, sizes[len(sizes)-1]+len(m)/3+bytes.Count(m, []byte(dense)))
	}
	for i, key := range keys {
		if used, cached := b.entries[key]; cached && now.Sub(used) <= 5*time.Minute && (i == 0 || i >= len(keys)-10) {
			read = sizes[i]
		}
	}
	b.entries[keys[0]] = now
	b.entries[key] = now
	b.last = sizes[len(sizes)-1]
	written = b.last - read
	price := tillPrices[r.Model]
	b.dollars += (float64(written)*1.25*price[0] + float64(read)*price[1] + tillOutput*price[2]) / 1e6
	return read, written
}

func (b *till) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request tillRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		panic(err)
	}
	read, written := b.charge(request)
	fmt.Fprintf(w, `{"usage":{"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d}}`, read, written, tillOutput)
}

// shop does the same work twice: through a proxy, and straight at a provider of its own.
type shop struct {
	*world
	via          *running
	paid, direct *till
	random       *rand.Rand
	fetches      int
	// tolerance is the share of the uncut bill by which the saving may be off.
	tolerance float64
}

func newShop(t *testing.T, seed uint64) *shop {
	w := newWorld(t)
	s := &shop{world: w, random: rand.New(rand.NewPCG(seed, 1)), tolerance: 0.01}
	s.paid = &till{world: w, entries: map[[32]byte]time.Time{}}
	s.direct = &till{world: w, entries: map[[32]byte]time.Time{}}
	s.restart()
	return s
}

func (s *shop) restart() {
	if s.via != nil {
		s.via.stop()
	}
	s.via = s.start().upstream(s.t, s.paid.ServeHTTP)
}

// job is one history of a shop's. uncut lacks its fetches.
type job struct {
	*shop
	session, model string
	// rules are added to the system prompt.
	rules       string
	sent, uncut []json.RawMessage
}

func (s *shop) job(session, model string) *job {
	j := &job{shop: s, session: session, model: model}
	j.add(fmt.Appendf(nil, `{"role":"user","content":"Task %d"}`, s.random.Int()))
	return j
}

func (j *job) add(messages ...json.RawMessage) {
	j.sent = append(slices.Clip(j.sent), messages...)
	j.uncut = append(slices.Clip(j.uncut), messages...)
}

func (j *job) request(messages []json.RawMessage) tillRequest {
	return tillRequest{Model: j.model, System: j.rules + strings.Repeat("Be careful. ", 1000), Tools: []byte(`[{"name":"Bash"}]`), Messages: messages}
}

func (j *job) post(messages []json.RawMessage, headers ...string) {
	headers = append(headers, "X-Claude-Code-Session-Id", j.session)
	equal(j.t, "the status", j.via.post("/v1/messages", sure(json.Marshal(j.request(messages))), headers...).status, http.StatusOK)
	j.wait(5 * time.Second)
}

func (j *job) send() {
	j.direct.charge(j.request(j.uncut))
	j.post(j.sent)
}

// exchange is an answer of tillOutput tokens that thinks and calls a command, and its result.
func (j *job) exchange(command string) []json.RawMessage {
	id := fmt.Sprintf("toolu_%016x", j.random.Uint64())
	thinking := fmt.Sprintf(`{"type":"thinking","thinking":%q,"signature":%q}`, strings.Repeat("hm ", tillOutput-60), id)
	return []json.RawMessage{
		fmt.Appendf(nil, `{"role":"assistant","content":[%s,{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}]}`, thinking, id, command),
		fmt.Appendf(nil, `{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]}`, id, quote(fileText(j.random.IntN(1e9)))),
	}
}

func (j *job) work(steps int) *job {
	for range steps {
		j.add(j.exchange(fmt.Sprint("make ", len(j.sent)))...)
		j.send()
	}
	return j
}

func (j *job) fetch() {
	j.sent = append(slices.Clip(j.sent), j.exchange(fmt.Sprintf("gobstopper show %012x", j.random.Uint64()))...)
	j.post(j.sent)
	j.fetches++
}

func (j *job) recap() {
	ask := json.RawMessage(`{"role":"user","content":"Sum it up"}`)
	j.direct.charge(j.request(append(slices.Clip(j.uncut), ask)))
	j.post(append(slices.Clip(j.sent), ask), "X-Claude-Code-Request-Class", "auxiliary")
}

func (w *world) savings(table prices.Table) *savings.Report {
	a := sure(archive.OpenReadOnly(w.dir))
	defer func() { _ = a.Close() }()
	return sure(savings.NewReport(sure(a.Accounts(w.t.Context())), table, time.UTC))
}

// settle compares the account with the two bills.
func (s *shop) settle() savings.Figures {
	s.t.Helper()
	s.via.stop()
	total := s.savings(nil).Total
	if math.Abs(*total.CostUSD-s.paid.dollars) > 1e-6 {
		s.t.Errorf("the bill is $%.4f, and the account says $%.4f", s.paid.dollars, *total.CostUSD)
	}
	saved := s.direct.dollars - s.paid.dollars
	s.t.Logf("$%.4f of $%.4f was saved; the account is off by %.2f%% of that", saved, s.direct.dollars, 100*(*total.SavedUSD-saved)/s.direct.dollars)
	if math.Abs(*total.SavedUSD-saved) > s.tolerance*s.direct.dollars {
		s.t.Errorf("$%.4f of $%.4f was saved, and the account says $%.4f", saved, s.direct.dollars, *total.SavedUSD)
	}
	equal(s.t, "the fetches", total.Refetched, s.fetches)
	return total
}

func TestTheSavingIsTheDifferenceOfTwoBills(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newShop(t, seed)
			j := s.job("main", []string{"claude-opus-5-5", "claude-sonnet-4-5"}[seed%2]).work(20)
			for n := range 14 {
				switch s.random.IntN(9) {
				case 0:
					s.wait(time.Hour)
				case 1:
					j.fetch()
				case 2:
					s.job(j.session, "claude-haiku-4-5").work(3)
				case 3:
					j.recap()
				case 4:
					s.restart()
				case 5:
					j.session = fmt.Sprint("fork ", n)
				case 6:
					j.send() // the client tries again
				case 7:
					j.add([]byte(`{"role":"assistant","content":"Done."}`), []byte(`{"role":"user","content":"Go on"}`))
					j.send()
				}
				j.work(3)
			}
			if total := s.settle(); total.Cuts < 2 {
				t.Errorf("only %d cuts were made", total.Cuts)
			}
		})
	}
}

func TestWithoutACutExactlyNothingIsSaved(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	s.via.set(never)
	j := s.job("main", "claude-opus-5-5").work(5)
	s.wait(time.Hour)
	j.work(2).recap()
	j.model = "claude-sonnet-4-5"
	j.add(j.exchange("gobstopper show 0123456789ab")...)
	j.work(2)
	total := s.settle()
	equal(t, "the saving", *total.SavedUSD, 0)
	equal(t, "the counts", total.Counts, savings.Counts{Requests: 10, SideRequests: 1, Misses: savings.Misses{Expiry: 1, Other: 1}})
}

func TestACutThatNeverPaysIsALoss(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	for j := s.job("main", "claude-sonnet-4-5"); s.via.Totals().Cuts == 0; {
		j.work(1)
	}
	total := s.settle()
	equal(t, "it is a loss", *total.SavedUSD < 0, true)
	equal(t, "the misses", total.Misses, savings.Misses{Ours: 1})
}

func TestTheUncutSessionWouldHaveBeenCompacted(t *testing.T) {
	t.Parallel()
	const window = 60_000
	s := newShop(t, 1)
	s.via.set(func(settings *config.Settings) { settings.Models = prices.Table{"claude": {Window: window}} })
	j := s.job("main", "claude-sonnet-4-5")
	compactions := 0
	for range 90 {
		j.add(j.exchange("make")...)
		if s.direct.last+1500 > window*9/10 {
			s.direct.charge(j.request(j.uncut))
			s.direct.dollars += (4000 - tillOutput) * tillPrices[j.model][2] / 1e6
			j.uncut = []json.RawMessage{fmt.Appendf(nil, `{"role":"user","content":"%d %s"}`, compactions, strings.Repeat("so ", 4000))}
			compactions++
		}
		j.send()
	}
	equal(t, "the compactions", s.settle().CompactionsAvoided, compactions)
	equal(t, "there were three", compactions, 3)
}

func TestEveryAnsweredRequestIsInTheAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start().upstream(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.Header.Get("Status"))
		w.WriteHeader(cmp.Or(status, http.StatusOK))
		fmt.Fprint(w, cmp.Or(r.Header.Get("Answer"), `{"model":"claude-haiku-4-5","usage":{"input_tokens":1000000}}`))
	})
	turn := []byte(`{"model":"claude-haiku-4-5","messages":[{"role":"user","content":"Hello"}]}`)
	p.post("/v1/messages", turn, "Authorization", "Bearer sk-ant-oat01-dummy")
	p.post("/v1/messages", []byte(`not JSON`))
	p.post("/v1/responses", []byte(`{"model":"gpt-5","previous_response_id":"r","input":[]}`), "Answer", `{"usage":{"input_tokens":1000000}}`)
	p.post("/v1/messages", turn, "Answer", `{"content":[]}`)
	p.post("/v1/messages", turn, "Status", "529")
	p.post("/v1/messages", turn, "Answer", `{"type":"error","error":{"message":"Overloaded"}}`)
	p.post("/v1/messages/count_tokens", turn)
	p.stop()
	total := w.savings(nil).Total
	equal(t, "the counts", total.Counts, savings.Counts{Requests: 4, SideRequests: 1, Unreported: 1})
	equal(t, "the cost", fmt.Sprintf("%.4f", *total.CostUSD), "3.2500")
	equal(t, "a subscription paid", total.Subscription, true)
}

// step adds a call with this input and output, and sends the request.
func (j *job) step(tool, input, output string) {
	id := fmt.Sprintf("toolu_%016x", j.random.Uint64())
	j.add(
		fmt.Appendf(nil, `{"role":"assistant","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, tool, input),
		fmt.Appendf(nil, `{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":%s}]}`, id, quote(output)),
	)
	j.send()
}

func TestWorkThatLooksLikeAFetchIsNone(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	j := s.job("main", "claude-sonnet-4-5")
	test := func() { j.step("Bash", `{"command":"make test"}`, fileText(1)) }
	test()
	for s.via.Totals().Cuts == 0 {
		j.work(1)
	}
	j.step("Edit", `{"file_path":"a.go"}`, "Done")
	test() // after an edit
	test() // with the last result in sight
	j.step("Bash", `{"command":"grep -r 'gobstopper show 0123456789ab' ."}`, fileText(2))
	equal(t, "the extra requests", s.settle().FetchRequests, 0)
}

func TestAFetchBesideOtherWorkCostsNoRequest(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	j := s.job("main", "claude-sonnet-4-5")
	for s.via.Totals().Cuts == 0 {
		j.work(1)
	}
	j.step("Bash", `{"command":"gobstopper show 0123456789ab && make"}`, "ok")
	s.fetches++
	equal(t, "the extra requests", s.settle().FetchRequests, 0)
}

func TestAMissThatTheClientCausedAtACutIsNotOurs(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	for j := s.job("main", "claude-sonnet-4-5").work(3); s.via.Totals().Cuts == 0; {
		j.rules += "Be brief. "
		j.work(1)
	}
	equal(t, "our misses", s.settle().Misses.Ours, 0)
}

func TestOutputOfAnotherDensityAtACutIsNoPartOfIt(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1)
	s.tolerance = 0.02
	s.via.set(never)
	j := s.job("main", "claude-sonnet-4-5").work(40)
	s.via.set(func(settings *config.Settings) { settings.Policy = plan.Default() })
	s.wait(time.Hour)
	j.step("Bash", `{"command":"cat data"}`, strings.Repeat(dense, 20_000))
	j.work(10)
	equal(t, "there was a cut", s.settle().Cuts > 0, true)
}

func TestTheModelThatAnsweredIsPriced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.start().upstream(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"model":"claude-haiku-4-5","usage":{"input_tokens":1000000}}`)
	})
	own := prices.Table{"house": {InputUSD: 10, OutputUSD: 10}}
	p.set(func(settings *config.Settings) { settings.Models = own })
	for _, model := range []string{"claude-opus-5-5", "alias", "house"} {
		p.post("/v1/messages", fmt.Appendf(nil, `{"model":%q,"messages":[{"role":"user","content":"Hello"}]}`, model))
	}
	p.stop()
	equal(t, "the cost", fmt.Sprintf("%.2f", *w.savings(own).Total.CostUSD), "12.00")
}
