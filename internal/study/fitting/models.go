package fitting

import "tracekit/fit"

// ClosestModel returns the model with the lowest AIC. That is the best one, or else one
// that wins only in its limit and has no finite fit. The result must have a ranked model.
func ClosestModel(r *fit.Result) fit.Model {
	closest := r.Models[0]
	for _, m := range r.Models {
		if m.AIC < closest.AIC {
			closest = m
		}
	}
	return closest
}
