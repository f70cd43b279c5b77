package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"ajar/manage"
)

func (r routes) export() {
	op := operation("export", "GET /export", "Download the organisation's data, with its secrets hidden")
	op.Responses = map[string]*huma.Response{"200": {
		Description: `One JSON object on each line. The last has the kind "end".`,
		Content:     map[string]*huma.MediaType{manage.ExportType: {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
	add(r, op, func(c caller, ctx context.Context, _ *none) (*huma.StreamResponse, error) {
		write, err := c.Export(ctx)
		return &huma.StreamResponse{Body: func(response huma.Context) {
			response.SetHeader(echo.HeaderContentType, manage.ExportType)
			if err := write(response.BodyWriter()); err != nil {
				r.Log.Error("an export broke off", "organisation", c.access.Slug, "error", err)
				panic(http.ErrAbortHandler) // the status has gone out, so only a broken connection can tell the client
			}
		}}, err
	})
}
