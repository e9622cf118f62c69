package workload

// RequestError is a fault of what was asked for.
type RequestError struct{ Err error }

func (e RequestError) Error() string { return e.Err.Error() }
func (e RequestError) Unwrap() error { return e.Err }

// LogError is a fault of the log. It does not name the file.
type LogError struct{ Err error }

func (e LogError) Error() string { return e.Err.Error() }
func (e LogError) Unwrap() error { return e.Err }

// MissingParamError reports a parameter that is neither given nor fitted.
type MissingParamError struct{ Model, Param string }

func (e *MissingParamError) Error() string { return "the model " + e.Model + " needs " + e.Param }
