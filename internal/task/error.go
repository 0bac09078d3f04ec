package task

import (
	"errors"
	"fmt"
)

// Code is the kind of an error, for programs.
type Code string

// The kinds of error.
const (
	Invalid     Code = "invalid"
	NotFound    Code = "not_found"
	Conflict    Code = "conflict"
	TooLarge    Code = "too_large"
	Expired     Code = "expired"
	Timeout     Code = "timeout"
	BadConfig   Code = "bad_config"
	DiskFull    Code = "disk_full"
	Damaged     Code = "damaged"
	Unavailable Code = "unavailable"
	Internal    Code = "internal"
)

// Error says what happened and what to do.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError gives err the code of the Error that it wraps, or Internal.
func AsError(err error) *Error {
	code := Internal
	if known, ok := errors.AsType[*Error](err); ok {
		code = known.Code
	}
	return &Error{Code: code, Message: err.Error()}
}

// Is reports whether err is of this kind.
func (c Code) Is(err error) bool { return err != nil && AsError(err).Code == c }
