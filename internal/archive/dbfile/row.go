package dbfile

import (
	"encoding/binary"
	"math"
)

// Row is a row of a table.
type Row struct {
	// Rowid is 0 in a table WITHOUT ROWID.
	Rowid int64
	// Values are nil, int64, float64, string or []byte. They are in the order of the columns, except
	// that a table WITHOUT ROWID has its key first. A column that is another name for the rowid is nil.
	Values []any
}

// row reads the row in a cell, which starts after the number of the cell's child if it has one.
func (f File) row(cell []byte, byRowid bool) (Row, error) {
	var row Row
	size, cell, err := varint(cell)
	if err != nil {
		return Row{}, err
	}
	if byRowid {
		if row.Rowid, cell, err = varint(cell); err != nil {
			return Row{}, err
		}
	}
	record, err := f.record(cell, size, byRowid)
	if err != nil {
		return Row{}, err
	}
	row.Values, err = decodeRecord(record)
	return row, err
}

// record gathers a row's bytes from its cell and its overflow pages.
func (f File) record(cell []byte, size int64, byRowid bool) ([]byte, error) {
	if size < 0 || size > min(int64(f.Pages)*int64(f.PageSize), math.MaxInt32) {
		return nil, errDamaged
	}
	local := f.localSize(int(size), byRowid)
	if local == int(size) && local <= len(cell) {
		return cell[:local], nil
	}
	if local+4 > len(cell) {
		return nil, errDamaged
	}
	record := append([]byte(nil), cell[:local]...)
	next := binary.BigEndian.Uint32(cell[local:])
	for len(record) < int(size) {
		page, err := f.page(next)
		if err != nil {
			return nil, err
		}
		next = binary.BigEndian.Uint32(page)
		record = append(record, page[4:]...)
	}
	return record[:size], nil
}

// localSize is how much of a record SQLite keeps in its cell.
func (f File) localSize(size int, byRowid bool) int {
	most := (f.PageSize-12)*64/255 - 23
	if byRowid {
		most = f.PageSize - 35
	}
	if size <= most {
		return size
	}
	least := (f.PageSize-12)*32/255 - 23
	if fillsOverflow := least + (size-least)%(f.PageSize-4); fillsOverflow <= most {
		return fillsOverflow
	}
	return least
}

// decodeRecord reads a header, which has its own size and then a type for each value, and the values after it.
func decodeRecord(record []byte) ([]any, error) {
	headerSize, rest, err := varint(record)
	typesStart := int64(len(record) - len(rest))
	if err != nil || headerSize < typesStart || headerSize > int64(len(record)) {
		return nil, errDamaged
	}
	types := record[typesStart:headerSize]
	body := record[headerSize:]
	var values []any
	for len(types) > 0 {
		var serialType int64
		if serialType, types, err = varint(types); err != nil {
			return nil, err
		}
		size := valueSize(serialType)
		if size < 0 || size > int64(len(body)) {
			return nil, errDamaged
		}
		values = append(values, decodeValue(serialType, body[:size]))
		body = body[size:]
	}
	if len(body) > 0 {
		return nil, errDamaged
	}
	return values, nil
}

// The serial types that are not plain integers. From firstBlob on, even ones are blobs and odd ones are text.
const (
	nullType  = 0
	floatType = 7
	zeroType  = 8
	oneType   = 9
	firstBlob = 12
)

// valueSize is negative for a type that does not exist.
func valueSize(serialType int64) int64 {
	switch {
	case serialType >= firstBlob:
		return (serialType - firstBlob) / 2
	case serialType < nullType || serialType > oneType:
		return -1
	}
	return [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}[serialType]
}

func decodeValue(serialType int64, data []byte) any {
	switch {
	case serialType == nullType:
		return nil
	case serialType == floatType:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case serialType == zeroType || serialType == oneType:
		return serialType - zeroType
	case serialType >= firstBlob && serialType%2 == 0:
		return data
	case serialType >= firstBlob:
		return string(data)
	}
	number := int64(int8(data[0]))
	for _, b := range data[1:] {
		number = number<<8 | int64(b)
	}
	return number
}

// varint reads SQLite's kind: big-endian, with seven bits in each byte but a ninth, which has eight.
func varint(data []byte) (value int64, rest []byte, err error) {
	for i, b := range data {
		if i == 8 {
			return value<<8 | int64(b), data[i+1:], nil
		}
		value = value<<7 | int64(b&0x7f)
		if b < 0x80 {
			return value, data[i+1:], nil
		}
	}
	return 0, nil, errDamaged
}
