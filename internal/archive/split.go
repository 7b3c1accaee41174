package archive

import (
	"context"

	"github.com/gobstopper/gobstopper/internal/progress"
	"github.com/gobstopper/gobstopper/internal/transcript"
)

// loadedChunk is a chunk with its bytes.
type loadedChunk struct {
	chunk
	buffer *buffer
}

// split sends each of a document's chunks to read, and returns their list. It reads each byte once, and in order.
func split(ctx context.Context, doc transcript.Doc, earlier chunkList, read chan<- loadedChunk) (chunkList, error) {
	count := progress.Begin(doc.Size, progress.Bytes)
	defer count.End()
	var list chunkList
	s := splitter{doc: doc, earlier: earlier, buffer: buffers.Get().(*buffer)}
	defer func() { buffers.Put(s.buffer) }()
	for s.off < doc.Size {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c, err := s.find()
		if err != nil {
			return nil, err
		}
		list = append(list, c)
		count.Add(int64(c.size))
		select {
		case read <- s.take(c):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return list, nil
}

type splitter struct {
	doc transcript.Doc
	// earlier is what is left of the chunks of an older state, until the document departs from it.
	earlier chunkList
	// off is where the next chunk starts. The buffer holds the first have bytes from there.
	off    int64
	buffer *buffer
	have   int
}

// find gives the next chunk.
func (s *splitter) find() (chunk, error) {
	limit := int(min(maxChunk, s.doc.Size-s.off))
	if len(s.earlier) > 0 && s.earlier[0].size <= limit {
		c := s.earlier[0]
		data, err := s.load(c.size)
		if err != nil || chunkHash(data) == c.hash {
			s.earlier = s.earlier[1:]
			return c, err
		}
	}
	s.earlier = nil
	// Read a little at a time: most chunks are far below the limit, and what is read past the end is copied for the next.
	for seen := 0; ; {
		data, err := s.load(min(max(seen, minChunk)+minChunk/2, limit))
		if err != nil {
			return chunk{}, err
		}
		if size := boundary(data, seen); size < len(data) || len(data) == limit {
			return chunk{chunkHash(data[:size]), size}, nil
		}
		seen = len(data)
	}
}

// load gives the next size bytes.
func (s *splitter) load(size int) ([]byte, error) {
	if size > s.have {
		if err := s.doc.Fill(s.buffer[s.have:size], s.off+int64(s.have)); err != nil {
			return nil, err
		}
		s.have = size
	}
	return s.buffer[:size], nil
}

// take moves past the chunk that was found, and gives away its buffer.
func (s *splitter) take(c chunk) loadedChunk {
	taken := loadedChunk{c, s.buffer}
	s.buffer = buffers.Get().(*buffer)
	s.have = copy(s.buffer[:], taken.buffer[c.size:s.have])
	s.off += int64(c.size)
	return taken
}
