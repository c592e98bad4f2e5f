"""What all pages and API routes share: forms from options, components, paging, downloads and errors."""
