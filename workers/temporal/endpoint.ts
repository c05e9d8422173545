/** Where a worker finds Temporal. */
export interface Endpoint {
  address: string;
  namespace: string;
  ui_url: string | null;
}
