create table links (slug text primary key, target text not null, expires_at bigint);
create table clicks (slug text references links, at bigint, referrer text);
create table api_keys (digest text primary key, owner text);
